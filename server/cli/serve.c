#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/log.h"
#include "cli/commands.h"
#include "cli/serve_flags.h"
#include "cli/sessions.h"
#include "net/net.h"
#include "routes/routes.h"

static char *find_reader(Error *error) {
    g_autofree char *own = g_file_read_link("/proc/self/exe", NULL);
    if (!own) {
        error_set(error, ERROR_INTERNAL, "cannot find the program's own path; mount /proc");
        return NULL;
    }
    return g_strconcat(own, "-import", NULL);
}

static char *url_of(const char *host, int port) {
    return g_uri_join(G_URI_FLAGS_NONE, "http", NULL, host, port, "", NULL, NULL);
}

// In one write, so that whoever has read the first line has the link too.
static void announce(const char *host, const Listener *listener, const char *made_token) {
    g_autofree char *address = url_of(host, listener->port);
    // Browsers refuse the wildcard address.
    g_autofree char *page = url_of(listener->wildcard ? "localhost" : host, listener->port);
    g_autofree char *link =
        made_token ? g_strdup_printf("open %s/#token=%s\n", page, made_token) : g_strdup("");
    dprintf(STDOUT_FILENO, "listening on %s\n%s", address, link);
}

// Threads inherit the mask, so this comes before the first of them.
static sigset_t block_stop_signals(void) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    return signals;
}

static bool serve(const ServeFlags *flags, Listener *listener, Loop *loop, Error *error) {
    g_autofree char *reader = find_reader(error);
    if (!reader) {
        return false;
    }
    bool needs_token = (!listener->loopback && !flags->no_auth) || flags->anonymous;
    const ServerOptions server_options = {
        .limits = &flags->limits,
        .data = flags->data,
        .access = {flags->token, needs_token, flags->anonymous},
        .reader_path = reader,
        .example = !flags->no_example,
    };
    const sigset_t stop_signals = block_stop_signals();
    Server *server = server_new(&server_options, loop, error);
    if (!server) {
        return false;
    }
    const NetOptions net_options = {
        .limits = &flags->limits,
        .access = {flags->token || needs_token || flags->no_auth, flags->host, flags->origins},
        .sessions = sessions_of(server),
        .routes = SERVICE_ROUTES,
        .service = &(Service){server, loop, &flags->limits},
        .stop_signals = &stop_signals,
    };
    Net *net = net_new(&net_options, listener, loop, error);
    bool started = net != NULL;
    if (started) {
        announce(flags->host, listener, server_made_token(server));
        net_run(net);
        net_free(net);
    }
    server_free(server);
    return started;
}

static bool listen_and_serve(const ServeFlags *flags, Error *error) {
    Listener listener;
    if (!listener_open(&listener, flags->host, (uint16_t)flags->port, error)) {
        return false;
    }
    if (flags->no_auth && !listener.loopback) {
        log_warning("--no-auth: anyone who can reach this port can change and delete every scene");
    }
    Loop *loop = loop_new();
    bool served = serve(flags, &listener, loop, error);
    loop_free(loop);
    listener_close(&listener);
    return served;
}

int command_serve(int argc, char **argv) {
    // A client, or whatever reads the log, may go away at any moment.
    signal(SIGPIPE, SIG_IGN);
    // A cap on the size of files is then an error, as a full disk is.
    signal(SIGXFSZ, SIG_IGN);
    ServeFlags flags;
    Error error;
    int status = EXIT_SUCCESS;
    if (!serve_flags_parse(&flags, argc, argv, &error)) {
        fprintf(stderr, "diorama serve: %s\nSee 'diorama serve --help'.\n", error.message);
        status = EXIT_USAGE;
    } else if (!listen_and_serve(&flags, &error)) {
        log_error("%s", error.message);
        status = EXIT_FAILURE;
    }
    serve_flags_clear(&flags);
    return status;
}

#include "net/door.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <sys/resource.h>

#include "base/log.h"
#include "net/tunnel.h"
#include "net/watch.h"

enum {
    // Besides the WebSockets and the requests in progress: the idle, and those being turned away.
    SPARE_SOCKETS = 2048,
    // For the store, the device and the readers.
    OWN_DESCRIPTORS = 256,
    RETRY_US = 100 * 1000,
};

struct Door {
    Site *site;
    LIST(struct lws *) listeners;
    Tunnels *tunnels;
    size_t most_sockets;
    Timer retry;
};

static void set_accepting(Door *door, bool accepting) {
    LIST_EACH (listener, &door->listeners) {
        watch_set_reading(*listener, accepting);
    }
}

static void resume(void *door) {
    set_accepting(door, true);
}

// The client stays in the backlog, so the poll would return at once, for ever.
static void pause_accepting(Door *door) {
    set_accepting(door, false);
    loop_start_timer(door->site->loop, &door->retry, RETRY_US);
}

static size_t count_sockets(const Site *site) {
    return site->peers.length + site->socket_count;
}

// The idle go a little ahead of need, since a tunnel outlives the socket that it serves.
static bool make_room(Door *door) {
    size_t crowd = door->most_sockets - door->most_sockets / 8;
    while (count_sockets(door->site) >= crowd && peers_shed_idle(door->site)) {
    }
    return MAX(count_sockets(door->site), tunnels_count(door->tunnels)) < door->most_sockets;
}

static void add_client(Door *door, int fd, const struct sockaddr *address, socklen_t size) {
    char host[NI_MAXHOST] = "";
    getnameinfo(address, size, host, sizeof host, NULL, 0, NI_NUMERICHOST);
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    SSL_CTX *certificate = *door->site->options.certificate;
    int plain = certificate ? tunnel_open(door->tunnels, certificate, fd) : fd;
    if (plain >= 0) {
        peers_add(door->site, plain, host);
    }
}

// One a turn, so that a flood of them holds nobody up.
static void accept_client(int listener, void *data) {
    Door *door = data;
    if (!make_room(door)) {
        pause_accepting(door);
        return;
    }
    struct sockaddr_storage address;
    socklen_t size = sizeof address;
    int fd = accept4(listener, (struct sockaddr *)&address, &size, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd >= 0) {
        add_client(door, fd, (struct sockaddr *)&address, size);
    } else if (errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM) {
        pause_accepting(door);
    }
}

// The usual limit of 1,024 is too low, and libwebsockets sizes its tables by a container's billion.
// Returns how many clients' sockets fit, with room left for the server's own files and for spools.
static size_t fit_descriptor_limit(const NetOptions *options) {
    uint64_t each = *options->certificate ? TUNNEL_DESCRIPTORS : 1;
    uint64_t clients = MIN(options->limits->clients, MIB), kept = clients + OWN_DESCRIPTORS;
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = MIN(files.rlim_max, each * (2 * clients + SPARE_SOCKETS) + kept);
    setrlimit(RLIMIT_NOFILE, &files);
    size_t sockets = (files.rlim_cur - MIN(kept, files.rlim_cur / 4)) / each;
    if (sockets < clients) {
        log_warning("the limit on open files (ulimit -Hn) leaves room for only %zu clients",
                    sockets);
    }
    return sockets;
}

Door *door_new(Site *site) {
    Door *door = g_new(Door, 1);
    *door = (Door){site, .tunnels = tunnels_new(),
                   .most_sockets = fit_descriptor_limit(&site->options), .retry = {resume, door}};
    return door;
}

bool door_open(Door *door, Listener *listener) {
    while (listener->sockets.count > 0) {
        struct lws *watch =
            watch_add(door->site->vhost, list_pop(&listener->sockets), accept_client, door);
        if (!watch) {
            return false;
        }
        list_push(&door->listeners, watch);
    }
    return true;
}

void door_free(Door *door) {
    loop_stop_timer(&door->retry);
    tunnels_free(door->tunnels);
    list_free(&door->listeners);
    g_free(door);
}

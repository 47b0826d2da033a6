#include "net/net.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>

#include "base/log.h"
#include "base/metrics.h"
#include "net/door.h"
#include "net/transit.h"
#include "net/watch.h"
#include "net/websocket.h"

enum {
    HANDSHAKE_BYTES = 32 << 10,
    DISMISSAL_US = 5 * 1000,
    // For clients to answer the close.
    GOODBYE_US = 1000 * 1000,
};

struct Net {
    Site site;
    struct lws_protocols protocols[3];
    struct lws_context *context;
    Door *door;
    Timer dismissal, deadline, goodbye;
    // libwebsockets rounds its own timers down to milliseconds, and spins through the rest.
    int alarm;
    bool is_overdue, done;
};

static int on_event(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *bytes,
                    size_t size) {
    // It is given nothing but handshakes.
    return reason == LWS_CALLBACK_HTTP ? -1 : connection_handle(wsi, reason, user, bytes, size);
}

static void dismiss_clients(void *data) {
    Net *net = data;
    Site *site = &net->site;
    for (GList *place = site->connections.head; place; place = place->next) {
        if (net->is_overdue || !connection_is_busy(place->data)) {
            connection_close(place->data, LWS_CLOSE_STATUS_GOINGAWAY,
                             "the server is stopping; reconnect");
        }
    }
    const SessionHandlers *sessions = &site->options.sessions;
    bool is_idle = site->request_count == 0 && !sessions->any_is_busy(sessions->service);
    // A large reply may still be on its way, and the client has until the deadline to read it.
    if (!net->is_overdue && !(is_idle && site->connections.length == 0)) {
        loop_start_timer(site->loop, &net->dismissal, DISMISSAL_US);
    } else {
        loop_stop_timer(&net->deadline);
        loop_start_timer(site->loop, &net->goodbye, GOODBYE_US);
    }
}

static void lose_patience(void *data) {
    Net *net = data;
    const SessionHandlers *sessions = &net->site.options.sessions;
    if (net->site.request_count > 0 || sessions->any_is_busy(sessions->service)) {
        log_warning("cancelling the calls that are left; --drain-seconds would give them longer");
    }
    net->is_overdue = true;
}

static void finish(void *data) {
    Net *net = data;
    net->done = true;
}

void net_drain(Net *net, int64_t patience_us) {
    log_info("stopping");
    net->site.stopping = true;
    loop_start_timer(net->site.loop, &net->deadline, patience_us);
    dismiss_clients(net);
}

static void silence_alarm(int fd, void *unused G_GNUC_UNUSED) {
    uint64_t expirations = 0;
    G_GNUC_UNUSED ssize_t size = read(fd, &expirations, sizeof expirations);
}

static void wake(void *context) {
    lws_cancel_service(context);
}

static bool create_context(Net *net) {
    // Connections send their own pings, which allow for a pause.
    static const lws_retry_bo_t NO_IDLE_CHECKS = {0};
    net->protocols[0] = (struct lws_protocols){
        .name = "diorama",
        .callback = on_event,
        .per_session_data_size = connection_size(),
        .rx_buffer_size = READ_BYTES,
        .tx_packet_size = 64 * FRAGMENT_BYTES,
    };
    net->protocols[1] = watch_protocol();
    const struct lws_context_creation_info info = {
        .options = LWS_SERVER_OPTION_EXPLICIT_VHOSTS | LWS_SERVER_OPTION_VALIDATE_UTF8,
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = net->protocols,
        .user = &net->site,
        .pt_serv_buf_size = READ_BYTES,
        .max_http_header_data = HANDSHAKE_BYTES,
        .retry_and_idle_policy = &NO_IDLE_CHECKS,
        .alpn = "http/1.1",
        .uid = (uid_t)-1,
        .gid = (gid_t)-1,
    };
    // Its log quotes what clients send, which may hold a token.
    lws_set_log_level(0, NULL);
    net->context = lws_create_context(&info);
    net->site.vhost = net->context ? lws_create_vhost(net->context, &info) : NULL;
    return net->site.vhost != NULL;
}

static bool watch_descriptors(Net *net) {
    Site *site = &net->site;
    return watch_add(site->vhost,
                     net->alarm = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC),
                     silence_alarm, NULL) &&
           watch_add(site->vhost, site->poller = epoll_create1(EPOLL_CLOEXEC), peers_poll, NULL) &&
           watch_add(site->vhost, site->hangups = epoll_create1(EPOLL_CLOEXEC), connections_poll,
                     NULL);
}

Net *net_new(const NetOptions *options, Listener *listener, Loop *loop, Error *error) {
    Net *net = g_new0(Net, 1);
    net->site.options = *options;
    net->site.loop = loop;
    net->site.audit = (Timer){transit_audit, &net->site};
    net->door = door_new(&net->site);
    net->dismissal = (Timer){dismiss_clients, net};
    net->deadline = (Timer){lose_patience, net};
    net->goodbye = (Timer){finish, net};
    if (!create_context(net) || !door_open(net->door, listener) || !watch_descriptors(net)) {
        error_set(error, ERROR_INTERNAL, "cannot start libwebsockets: %s", g_strerror(errno));
        net_free(net);
        return NULL;
    }
    loop_set_waker(loop, wake, net->context);
    return net;
}

void net_free(Net *net) {
    loop_set_waker(net->site.loop, NULL, NULL);
    loop_stop_timer(&net->dismissal);
    loop_stop_timer(&net->deadline);
    loop_stop_timer(&net->goodbye);
    peers_close(&net->site);
    g_clear_pointer(&net->context, lws_context_destroy);
    loop_stop_timer(&net->site.audit);
    door_free(net->door);
    g_free(net);
}

void net_write_metrics(const Net *net, GString *out) {
    const Site *site = &net->site;
    size_t unsent = 0;
    for (const GList *place = site->connections.head; place; place = place->next) {
        unsent += connection_unsent(place->data);
    }
    metrics_put(out, "clients", (double)site->session_count, "WebSocket clients.");
    metrics_put(out, "http_requests", (double)site->request_count, "HTTP requests in progress.");
    metrics_put(out, "queued_output_bytes", (double)unsent,
                "Messages that wait to go to WebSocket clients.");
    metrics_put(out, "received_bytes_total", (double)site->received_bytes,
                "Of WebSocket messages and HTTP requests.");
    metrics_put(out, "sent_bytes_total", (double)site->sent_bytes,
                "Of WebSocket messages and HTTP responses.");
}

// A negative delay turns it off.
static void set_alarm(const Net *net, int64_t delay_us) {
    struct itimerspec time = {0};
    if (delay_us > 0) {
        time.it_value =
            (struct timespec){delay_us / G_USEC_PER_SEC, delay_us % G_USEC_PER_SEC * 1000};
    }
    timerfd_settime(net->alarm, 0, &time, NULL);
}

void net_run(Net *net) {
    for (;;) {
        int64_t idle_us = loop_run(net->site.loop);
        if (net->done ||
            (net->goodbye.place && net->site.socket_count + net->site.request_count == 0)) {
            return;
        }
        // The service ignores its timeout, and waits until something wakes it.
        if (idle_us == 0) {
            lws_cancel_service(net->context);
        } else {
            set_alarm(net, idle_us);
        }
        lws_service(net->context, 0);
    }
}

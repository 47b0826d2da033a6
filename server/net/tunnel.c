#include "net/tunnel.h"

#include <errno.h>
#include <glib.h>
#include <linux/sockios.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdbool.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    FLOW_BYTES = 64 << 10,
    // Until the server closes its end, the deadlines are its own.
    LAST_WORDS_US = 10 * 1000 * 1000,
    // What is left of that once the server has stopped.
    FAREWELL_US = 500 * 1000,
    // A client that has been sent everything, and is silent for so long, has finished sending.
    QUIET_MS = 500,
};

struct Tunnels {
    GMutex lock;
    GCond emptied;
    size_t count;
    int closing; // readable once they are to end
};

typedef struct {
    char bytes[FLOW_BYTES];
    size_t start, end;
    bool has_ended;
} Flow;

typedef struct {
    Tunnels *tunnels;
    SSL *tls;
    int socket, plain;
    int socket_events, plain_events; // that the next wait is for
    Flow in, out;
    int64_t deadline; // 0 until the server has closed its end
    bool is_broken;
} Tunnel;

static void set_deadline(Tunnel *tunnel) {
    tunnel->deadline = g_get_monotonic_time() + LAST_WORDS_US;
}

static void await_events(Tunnel *tunnel) {
    struct pollfd waits[] = {
        {tunnel->socket, (short)tunnel->socket_events},
        {tunnel->deadline ? -1 : tunnel->plain, (short)tunnel->plain_events},
        {tunnel->tunnels->closing, POLLIN},
    };
    int64_t left_ms = MAX(tunnel->deadline - g_get_monotonic_time(), 0) / 1000;
    int count = poll(waits, G_N_ELEMENTS(waits), tunnel->deadline ? (int)left_ms : -1);
    tunnel->socket_events = tunnel->plain_events = 0;
    if (waits[1].revents & POLLHUP) {
        set_deadline(tunnel);
    } else {
        tunnel->is_broken |=
            count == 0 || waits[0].revents & (POLLERR | POLLHUP) || waits[2].revents;
    }
}

// Until the handshake is done the server has nothing to say, so if it gives up, that is all.
static void await_greeting(Tunnel *tunnel) {
    await_events(tunnel);
    tunnel->is_broken |= tunnel->deadline != 0;
}

// Notes what a call of OpenSSL's that did nothing is waiting for.
static void note_stall(Tunnel *tunnel, int result) {
    int cause = SSL_get_error(tunnel->tls, result);
    tunnel->socket_events |= cause == SSL_ERROR_WANT_WRITE ? POLLOUT : POLLIN;
    tunnel->is_broken |= cause != SSL_ERROR_WANT_READ && cause != SSL_ERROR_WANT_WRITE;
}

// These two return whether they got anywhere.

static bool pass_in(Tunnel *tunnel) {
    Flow *flow = &tunnel->in;
    if (flow->has_ended) {
        return false;
    }
    if (flow->start == flow->end) {
        int size = SSL_read(tunnel->tls, flow->bytes, FLOW_BYTES);
        flow->start = 0;
        flow->end = (size_t)MAX(size, 0);
        if (size <= 0 && SSL_get_error(tunnel->tls, size) == SSL_ERROR_ZERO_RETURN) {
            flow->has_ended = true;
            shutdown(tunnel->plain, SHUT_WR);
        } else if (size <= 0) {
            note_stall(tunnel, size);
        }
        return size > 0;
    }
    ssize_t sent =
        send(tunnel->plain, flow->bytes + flow->start, flow->end - flow->start, MSG_NOSIGNAL);
    flow->start += (size_t)MAX(sent, 0);
    flow->has_ended = sent < 0 && errno != EAGAIN;
    tunnel->plain_events |= sent < 0 ? POLLOUT : 0;
    return sent > 0;
}

static bool pass_out(Tunnel *tunnel) {
    Flow *flow = &tunnel->out;
    if (flow->end == 0) {
        ssize_t size = read(tunnel->plain, flow->bytes, FLOW_BYTES);
        flow->end = (size_t)MAX(size, 0);
        flow->has_ended = size == 0 || (size < 0 && errno != EAGAIN);
        tunnel->plain_events |= size < 0 ? POLLIN : 0;
        return size > 0 || flow->has_ended;
    }
    int sent = SSL_write(tunnel->tls, flow->bytes, (int)flow->end);
    if (sent > 0) {
        flow->end = 0;
    } else {
        note_stall(tunnel, sent);
    }
    return sent > 0;
}

static void speak_tls(Tunnel *tunnel) {
    for (int result; !tunnel->is_broken && (result = SSL_accept(tunnel->tls)) != 1;) {
        note_stall(tunnel, result);
        if (!tunnel->is_broken) {
            await_greeting(tunnel);
        }
    }
    while (!tunnel->is_broken && !tunnel->out.has_ended) {
        tunnel->socket_events = tunnel->plain_events = 0;
        bool moved = pass_in(tunnel);
        moved |= !tunnel->is_broken && pass_out(tunnel);
        if (!moved && !tunnel->is_broken) {
            await_events(tunnel);
        }
    }
    if (!tunnel->is_broken) {
        SSL_shutdown(tunnel->tls);
    }
}

// Returns whether any came.
static bool await_first_bytes(Tunnel *tunnel) {
    while (!tunnel->is_broken) {
        ssize_t size = recv(tunnel->socket, tunnel->in.bytes, FLOW_BYTES, MSG_PEEK);
        if (size >= 0 || errno != EAGAIN) {
            return size > 0;
        }
        tunnel->socket_events = POLLIN;
        await_greeting(tunnel);
    }
    return false;
}

static void refuse_plain_http(const Tunnel *tunnel) {
    static const char RESPONSE[] =
        "HTTP/1.1 400 Bad Request\r\nConnection: close\r\nContent-Type: text/plain\r\n\r\n"
        "this port speaks TLS; use https:// or wss://\n";
    send(tunnel->socket, RESPONSE, sizeof RESPONSE - 1, MSG_NOSIGNAL);
}

// Throws away what comes.
static bool may_go_on_sending(Tunnel *tunnel) {
    struct pollfd waits[] = {{tunnel->socket, POLLIN}, {tunnel->tunnels->closing, POLLIN}};
    if (poll(waits, G_N_ELEMENTS(waits), QUIET_MS) > 0) {
        return !waits[1].revents && read(tunnel->socket, tunnel->in.bytes, FLOW_BYTES) > 0;
    }
    int unacknowledged = 0;
    return ioctl(tunnel->socket, SIOCOUTQ, &unacknowledged) == 0 && unacknowledged > 0;
}

// Closing a socket that is still being sent to resets it, and the response may be lost.
static void linger(Tunnel *tunnel) {
    shutdown(tunnel->socket, SHUT_WR);
    set_deadline(tunnel);
    while (!tunnel->is_broken && g_get_monotonic_time() < tunnel->deadline &&
           may_go_on_sending(tunnel)) {
    }
}

static void tunnel_free(Tunnel *tunnel) {
    Tunnels *tunnels = tunnel->tunnels;
    SSL_free(tunnel->tls);
    close(tunnel->socket);
    g_free(tunnel);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&tunnels->lock);
    tunnels->count--;
    g_cond_signal(&tunnels->emptied);
}

static void *run(void *data) {
    Tunnel *tunnel = data;
    bool has_spoken = await_first_bytes(tunnel);
    if (has_spoken && tunnel->in.bytes[0] == SSL3_RT_HANDSHAKE) {
        speak_tls(tunnel);
    } else if (has_spoken) {
        refuse_plain_http(tunnel);
    }
    close(tunnel->plain);
    linger(tunnel);
    // Otherwise it would come as the thread ends, when OpenSSL may have been shut down.
    OPENSSL_thread_stop();
    tunnel_free(tunnel);
    return NULL;
}

int tunnel_open(Tunnels *tunnels, SSL_CTX *context, int socket) {
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, pair) != 0) {
        close(socket);
        return -1;
    }
    // Otherwise the kernel hides megabytes of backlog from the server's pacing.
    setsockopt(socket, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &(int){2 * FLOW_BYTES}, sizeof(int));
    Tunnel *tunnel = g_new(Tunnel, 1);
    *tunnel = (Tunnel){tunnels, SSL_new(context), socket, pair[1]};
    g_mutex_lock(&tunnels->lock);
    tunnels->count++;
    g_mutex_unlock(&tunnels->lock);
    GThread *thread = tunnel->tls && SSL_set_fd(tunnel->tls, socket)
                          ? g_thread_try_new("tls", run, tunnel, NULL)
                          : NULL;
    if (!thread) {
        close(pair[0]);
        close(pair[1]);
        tunnel_free(tunnel);
        return -1;
    }
    g_thread_unref(thread);
    return pair[0];
}

Tunnels *tunnels_new(void) {
    Tunnels *tunnels = g_new0(Tunnels, 1);
    g_mutex_init(&tunnels->lock);
    g_cond_init(&tunnels->emptied);
    tunnels->closing = eventfd(0, EFD_CLOEXEC);
    return tunnels;
}

size_t tunnels_count(Tunnels *tunnels) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&tunnels->lock);
    return tunnels->count;
}

void tunnels_free(Tunnels *tunnels) {
    int64_t deadline = g_get_monotonic_time() + FAREWELL_US;
    g_mutex_lock(&tunnels->lock);
    while (tunnels->count > 0 && g_cond_wait_until(&tunnels->emptied, &tunnels->lock, deadline)) {
    }
    eventfd_write(tunnels->closing, 1);
    while (tunnels->count > 0) {
        g_cond_wait(&tunnels->emptied, &tunnels->lock);
    }
    g_mutex_unlock(&tunnels->lock);
    close(tunnels->closing);
    g_cond_clear(&tunnels->emptied);
    g_mutex_clear(&tunnels->lock);
    g_free(tunnels);
}

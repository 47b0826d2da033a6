#include "net/connection.h"

#include <inttypes.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/epoll.h>

#include "base/log.h"
#include "base/message.h"
#include "net/outbox.h"
#include "net/transit.h"
#include "net/watch.h"
#include "net/websocket.h"

enum {
    UNANSWERED_PINGS = 2,
    CLOSE_REASON_BYTES = 123,
};

static const enum lws_close_status TRY_AGAIN_LATER = (enum lws_close_status)1013;

struct Connection {
    struct lws *wsi; // NULL before the handshake and after the close
    Site *site;
    GList place; // in site->connections
    void *session;
    LIST(char) incoming;
    Outbox outbox;
    int64_t burdened_since; // when both of those were last empty
    bool trusted, paused;
    bool is_polled, has_hung_up; // in site->hangups
    bool choked;                 // the last write did not fit into the socket
    bool ping_due;
    int unanswered_pings;
    enum lws_close_status close_status; // not zero once closing
    char close_reason[CLOSE_REASON_BYTES + 1];
    char address[64]; // the socket may be a tunnel's, so the handshake says
    Timer settle, heartbeat, hello_deadline;
};

size_t connection_size(void) {
    return sizeof(Connection);
}

G_STATIC_ASSERT(LWS_PRE <= FRAME_HEAD_BYTES);

void connection_adopt(Site *site, int fd, const GString *handshake) {
    lws_adopt_socket_vhost_readbuf(site->vhost, fd, handshake->str, handshake->len);
}

static Site *site_of(struct lws *wsi) {
    return lws_context_user(lws_get_context(wsi));
}

static void end_session(Connection *connection) {
    void *session = g_steal_pointer(&connection->session);
    if (session) {
        connection->site->session_count--;
        connection->site->options.sessions.close(session);
    }
}

// Runs outside every callback: the session must not be re-entered, and pausing in the middle of a
// read would make libwebsockets put the rest aside.
static void settle(void *data) {
    Connection *connection = data;
    if (connection->close_status) {
        end_session(connection);
    }
    bool reads = !connection->paused || connection->has_hung_up || connection->close_status;
    watch_set_reading(connection->wsi, reads);
    if (!reads && !connection->is_polled) {
        connection->is_polled = true;
        epoll_ctl(connection->site->hangups, EPOLL_CTL_ADD, lws_get_socket_fd(connection->wsi),
                  &(struct epoll_event){EPOLLRDHUP | EPOLLONESHOT, {connection}});
    }
}

static void settle_soon(Connection *connection) {
    loop_start_timer(connection->site->loop, &connection->settle, 0);
}

// Unless it is read to its end, its work would go on for nobody. The kernel holds all that is left.
void connections_poll(int poller, void *unused G_GNUC_UNUSED) {
    struct epoll_event events[EVENTS_AT_ONCE];
    int count = epoll_wait(poller, events, EVENTS_AT_ONCE, 0);
    for (int i = 0; i < count; i++) {
        Connection *connection = events[i].data.ptr;
        connection->has_hung_up = true;
        settle_soon(connection);
    }
}

void connection_close(Connection *connection, enum lws_close_status status, const char *format,
                      ...) {
    if (connection->close_status) {
        return;
    }
    connection->close_status = status;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(connection->close_reason, sizeof connection->close_reason, format, arguments);
    va_end(arguments);
    if (status != LWS_CLOSE_STATUS_GOINGAWAY) {
        log_info("closing the connection from %s: %s", connection->address,
                 connection->close_reason);
    }
    list_free(&connection->incoming);
    settle_soon(connection);
    lws_callback_on_writable(connection->wsi);
}

static void shed(void *data) {
    Connection *connection = data;
    outbox_clear(&connection->outbox);
    connection_close(connection, TRY_AGAIN_LATER,
                     "all clients' messages on their way passed the limit transit_bytes of %" PRIu64
                     "; try again later",
                     connection->site->options.limits->transit_bytes);
}

void connections_weigh(Site *site, Scales *scales) {
    for (const GList *place = site->connections.head; place; place = place->next) {
        Connection *connection = place->data;
        size_t bytes =
            connection->incoming.count + outbox_weigh(&connection->outbox, scales->counted);
        list_push(&scales->burdens, (Burden){bytes, connection->burdened_since, shed, connection});
    }
}

// It is about to hold so much more.
static void burden(Connection *connection, size_t bytes) {
    if (connection->incoming.count + connection->outbox.bytes == 0) {
        connection->burdened_since = g_get_monotonic_time();
    }
    transit_grow(connection->site, bytes);
}

void connection_send(Connection *connection, GString *json, GBytes *attachment) {
    if (connection->close_status) {
        g_string_free(json, true);
        return;
    }
    burden(connection, json->allocated_len + (attachment ? g_bytes_get_size(attachment) : 0));
    outbox_push(&connection->outbox, json, attachment);
    uint64_t limit = connection->site->options.limits->client_output_bytes;
    if (outbox_backlog(&connection->outbox) > limit) {
        outbox_clear(&connection->outbox);
        connection_close(connection, TRY_AGAIN_LATER,
                         "unread messages passed the limit client_output_bytes of %" PRIu64
                         "; read faster",
                         limit);
    }
    lws_callback_on_writable(connection->wsi);
}

void connection_pause(Connection *connection, bool paused) {
    connection->paused = paused;
    settle_soon(connection);
}

void connection_trust(Connection *connection) {
    connection->trusted = true;
    loop_stop_timer(&connection->hello_deadline);
}

size_t connection_backlog(const Connection *connection) {
    return outbox_backlog(&connection->outbox);
}

bool connection_is_busy(const Connection *connection) {
    return connection->session && connection->site->options.sessions.is_busy(connection->session);
}

size_t connection_unsent(const Connection *connection) {
    return connection->outbox.bytes;
}

void connection_expel(Connection *connection, const char *reason) {
    connection_close(connection, LWS_CLOSE_STATUS_POLICY_VIOLATION, "%s", reason);
}

static void refuse_stranger(void *data) {
    connection_expel(data, "no token came in time; send session.hello first");
}

static void start_heartbeat(Connection *connection) {
    const Site *site = connection->site;
    loop_start_timer(site->loop, &connection->heartbeat,
                     (int64_t)site->options.limits->ping_seconds * G_TIME_SPAN_SECOND);
}

static void beat(void *data) {
    Connection *connection = data;
    // A paused client's pongs are not read. If it has hung up, the ping draws a reset.
    if (connection->paused && !connection->close_status) {
        connection->unanswered_pings = 0;
    }
    if (connection->unanswered_pings++ == UNANSWERED_PINGS) {
        lws_set_timeout(connection->wsi, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_ASYNC);
        return;
    }
    connection->ping_due = true;
    lws_callback_on_writable(connection->wsi);
    start_heartbeat(connection);
}

// The route has put it there, wherever the client had it.
static char *read_bearer(struct lws *wsi) {
    // Some versions ask for room for one more separator than they write.
    int room = lws_hdr_total_length(wsi, WSI_TOKEN_HTTP_AUTHORIZATION) + 2;
    g_autofree char *value = g_malloc0((size_t)room);
    lws_hdr_copy(wsi, value, room, WSI_TOKEN_HTTP_AUTHORIZATION);
    return g_str_has_prefix(value, "Bearer ") ? g_strdup(value + strlen("Bearer ")) : NULL;
}

static void open_session(Connection *connection) {
    Site *site = connection->site;
    loop_start_timer(site->loop, &connection->hello_deadline,
                     (int64_t)site->options.limits->hello_seconds * G_TIME_SPAN_SECOND);
    g_autofree char *bearer = read_bearer(connection->wsi);
    const SessionHandlers *sessions = &site->options.sessions;
    site->session_count++;
    connection->session = sessions->open(sessions->service, connection, bearer);
}

// A page can read the reason of a close, but not that of a refused handshake.
static void turn_away(Connection *connection) {
    connection_close(connection, TRY_AGAIN_LATER,
                     "the server is at its limit of %" PRIu64 " clients; try again later",
                     connection->site->options.limits->clients);
}

// Otherwise clients without a token could keep everyone out. The one that came first goes.
static bool displace_stranger(const Site *site) {
    for (const GList *place = site->connections.head; place; place = place->next) {
        Connection *connection = place->data;
        if (connection->session && !connection->trusted) {
            turn_away(connection);
            end_session(connection);
            return true;
        }
    }
    return false;
}

static void establish(Connection *connection, struct lws *wsi) {
    Site *site = site_of(wsi);
    *connection = (Connection){
        .wsi = wsi,
        .site = site,
        .place = {connection},
        .settle = {settle, connection},
        .heartbeat = {beat, connection},
        .hello_deadline = {refuse_stranger, connection},
    };
    lws_hdr_copy(wsi, connection->address, sizeof connection->address, WSI_TOKEN_X_FORWARDED_FOR);
    g_queue_push_tail_link(&site->connections, &connection->place);
    // Otherwise the kernel hides megabytes of backlog, and pings wait behind them.
    setsockopt(lws_get_socket_fd(wsi), IPPROTO_TCP, TCP_NOTSENT_LOWAT, &(int){FRAGMENT_BYTES},
               sizeof(int));
    start_heartbeat(connection);
    if (site->options.sessions.is_behind(site->options.sessions.service)) {
        connection_close(connection, TRY_AGAIN_LATER, IS_BEHIND);
    } else if (site->session_count < site->options.limits->clients || displace_stranger(site)) {
        open_session(connection);
    } else {
        turn_away(connection);
    }
}

static void release(Connection *connection) {
    connection->close_status = LWS_CLOSE_STATUS_ABNORMAL_CLOSE;
    end_session(connection);
    loop_stop_timer(&connection->settle);
    loop_stop_timer(&connection->heartbeat);
    loop_stop_timer(&connection->hello_deadline);
    list_free(&connection->incoming);
    outbox_clear(&connection->outbox);
    g_queue_unlink(&connection->site->connections, &connection->place);
    if (connection->is_polled) {
        epoll_ctl(connection->site->hangups, EPOLL_CTL_DEL, lws_get_socket_fd(connection->wsi),
                  NULL);
    }
    // A timeout closes sockets just before the poll, which would sleep through what this set off.
    // A stopping server has its own alarm, and may be destroying the context.
    if (!connection->site->stopping) {
        lws_cancel_service(lws_get_context(connection->wsi));
    }
    connection->wsi = NULL;
}

static bool check_size(Connection *connection, size_t size, bool binary) {
    const Limits *limits = connection->site->options.limits;
    uint64_t limit = binary ? limits->message_bytes : limits->json_bytes;
    if (!connection->trusted && size > LIMIT_UNAUTHENTICATED_BYTES) {
        connection_close(connection, LWS_CLOSE_STATUS_MESSAGE_TOO_LARGE,
                         "a message may have %d bytes before authentication; send session.hello "
                         "first",
                         LIMIT_UNAUTHENTICATED_BYTES);
    } else if (size > limit) {
        connection_close(connection, LWS_CLOSE_STATUS_MESSAGE_TOO_LARGE,
                         "the message passes the limit %s of %" PRIu64 "; send it in parts",
                         binary ? "message_bytes" : "json_bytes", limit);
    }
    return !connection->close_status;
}

static bool check_json_part(Connection *connection, GBytes *message) {
    JsonText json = {0};
    g_autoptr(GBytes) attachment = NULL;
    // Bad framing is for the session to answer.
    return !message_split(message, &json, &attachment, &(Error){0}) ||
           check_size(connection, json.size, false);
}

static void receive(Connection *connection, const void *bytes, size_t size) {
    struct lws *wsi = connection->wsi;
    bool binary = lws_frame_is_binary(wsi);
    size_t total = connection->incoming.count + size;
    size_t to_come = MIN(lws_remaining_packet_payload(wsi), SIZE_MAX - total);
    if (!check_size(connection, total + to_come, binary)) {
        return;
    }
    connection->unanswered_pings = 0;
    burden(connection, size);
    list_reserve(&connection->incoming, total);
    if (size > 0) {
        memcpy(connection->incoming.items + connection->incoming.count, bytes, size);
    }
    connection->incoming.count = total;
    if (to_come > 0 || !lws_is_final_fragment(wsi)) {
        return;
    }
    // An asset may keep these bytes for long, so the spare room is given back.
    char *whole = g_realloc(g_steal_pointer(&connection->incoming.items), MAX(total, 1));
    list_free(&connection->incoming);
    g_autoptr(GBytes) message = g_bytes_new_take(whole, total);
    // A stopping server leaves it unanswered, so the client sends it again when it is back.
    if (!connection->site->stopping && (!binary || check_json_part(connection, message))) {
        connection->site->options.sessions.receive(connection->session, message, binary);
    }
}

// Returns the size written, or -1.
static int write_next(Connection *connection) {
    unsigned char *payload = connection->site->fragment + FRAME_HEAD_BYTES;
    if (connection->ping_due) {
        connection->ping_due = false;
        // libwebsockets does not report an empty pong.
        payload[0] = 0;
        return lws_write(connection->wsi, payload, 1, LWS_WRITE_PING);
    }
    size_t size = outbox_take(&connection->outbox, payload, FRAGMENT_BYTES);
    return lws_write(connection->wsi, payload, size, LWS_WRITE_RAW);
}

// Returns false to close the socket.
static bool flush(Connection *connection) {
    // Over a slow link a pong comes late, but the client shows that it is there by reading.
    if (connection->choked) {
        connection->unanswered_pings = 0;
    }
    connection->choked = false;
    // Writing again in one callback is sound for as long as the socket has taken everything.
    for (size_t spent = 0; connection->ping_due || connection->outbox.messages.length > 0;) {
        int written = write_next(connection);
        if (written < 0) {
            return false;
        }
        spent += (size_t)written;
        connection->site->sent_bytes += (size_t)written;
        connection->choked = lws_partial_buffered(connection->wsi);
        if (connection->choked || spent >= TURN_BYTES) {
            lws_callback_on_writable(connection->wsi);
            return true;
        }
    }
    if (connection->close_status) {
        lws_close_reason(connection->wsi, connection->close_status,
                         (unsigned char *)connection->close_reason,
                         strlen(connection->close_reason));
    }
    return !connection->close_status;
}

// libwebsockets mends most codes that a close may not have, and would echo the rest as they came.
static bool check_close(struct lws *wsi, const unsigned char *payload, size_t size) {
    enum { CODE_BYTES = 2, HIGHEST_CODE = 4999 };
    if (size == 1 || (size >= CODE_BYTES && (payload[0] << 8 | payload[1]) > HIGHEST_CODE)) {
        lws_close_reason(wsi, LWS_CLOSE_STATUS_PROTOCOL_ERR, NULL, 0);
        return false;
    }
    return true;
}

static int handle(Connection *connection, enum lws_callback_reasons reason, const void *bytes,
                  size_t size) {
    switch (reason) {
    case LWS_CALLBACK_RECEIVE:
        connection->site->received_bytes += size;
        receive(connection, bytes, size);
        return 0;
    case LWS_CALLBACK_RECEIVE_PONG:
        // Pongs can be sent without reading, and one that is being closed has to read.
        connection->unanswered_pings = connection->close_status ? connection->unanswered_pings : 0;
        return 0;
    case LWS_CALLBACK_SERVER_WRITEABLE:
        return flush(connection) ? 0 : -1;
    default:
        release(connection);
        return 0;
    }
}

int connection_handle(struct lws *wsi, enum lws_callback_reasons reason, Connection *connection,
                      const void *bytes, size_t size) {
    switch (reason) {
    case LWS_CALLBACK_ESTABLISHED:
        site_of(wsi)->socket_count++;
        establish(connection, wsi);
        return 0;
    case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE:
        return check_close(wsi, bytes, size) ? 0 : -1;
    case LWS_CALLBACK_CLOSED:
        if (!connection || !connection->site) {
            return 0;
        }
        connection->site->socket_count--;
        break;
    // This comes as the closing handshake begins, after which nothing may be sent.
    case LWS_CALLBACK_WS_SERVER_DROP_PROTOCOL:
    case LWS_CALLBACK_RECEIVE:
    case LWS_CALLBACK_RECEIVE_PONG:
    case LWS_CALLBACK_SERVER_WRITEABLE:
        break;
    // The first protocol also hears of other protocols' sockets, with their data for `connection`.
    default:
        return 0;
    }
    return connection && connection->wsi ? handle(connection, reason, bytes, size) : 0;
}

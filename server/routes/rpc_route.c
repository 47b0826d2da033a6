// POST /rpc: one message in, and its reply out.
#include <inttypes.h>

#include "base/message.h"
#include "formats/reader/text.h"
#include "routes/errand.h"
#include "rpc/reply.h"

typedef struct {
    Errand errand;
    bool is_stranger;
    GString *body;
} Posting;

static bool check_size(const Posting *posting, uint64_t size) {
    const Errand *errand = &posting->errand;
    const Limits *limits = errand->service->limits;
    bool allows_more_json = limits->json_bytes > limits->message_bytes;
    uint64_t most = allows_more_json ? limits->json_bytes : limits->message_bytes;
    Error error;
    if (posting->is_stranger && size > LIMIT_UNAUTHENTICATED_BYTES) {
        grants_refuse_stranger(request_token(errand->request) != NULL, &error);
    } else if (size > most) {
        error_set(&error, ERROR_LIMIT,
                  "a message may have %" PRIu64 " bytes (the limit %s); POST /assets takes more",
                  most, allows_more_json ? "json_bytes" : "message_bytes");
    } else {
        return true;
    }
    route_refuse(errand->service, errand->peer, errand->request, &error);
    return false;
}

static void receive(void *data, const char *bytes, size_t size) {
    Posting *posting = data;
    if (check_size(posting, posting->body->len + size)) {
        g_string_append_len(posting->body, bytes, (gssize)size);
    }
}

// curl calls every body a form, so the bytes decide. The last byte of a frame's length is one that
// JSON cannot hold; but so is the fourth of UTF-16.
static bool is_framed(GBytes *body) {
    size_t size = 0;
    const unsigned char *bytes = g_bytes_get_data(body, &size);
    g_autoptr(GBytes) attachment = NULL;
    return size >= sizeof(uint32_t) && bytes[3] < '\t' &&
           (bytes[0] != 0xFF || bytes[1] != 0xFE ||
            message_split(body, &(JsonText){0}, &attachment, &(Error){0}));
}

static void complete(void *data) {
    Posting *posting = data;
    g_autoptr(GBytes) body = g_string_free_to_bytes(g_steal_pointer(&posting->body));
    bool framed = is_framed(body);
    g_autoptr(GBytes) message = framed ? g_bytes_ref(body) : text_decode(body);
    errand_send(&posting->errand, message, framed);
}

// Stock clients read no error from a response that is not a 200. So another status means only that
// the message was not understood, or that the client may not make the call.
static enum http_status status_of(const Errand *errand) {
    Error error;
    bool is_refusal = !reply_read(errand->reply, &(JsonText){0}, &error) &&
                      (error.kind == ERROR_FORBIDDEN || error.kind == ERROR_BAD_JSON ||
                       error.kind == ERROR_BAD_REQUEST);
    return is_refusal ? route_status(errand->service, errand->request, error.kind) : HTTP_STATUS_OK;
}

static void send_framed(Errand *errand) {
    message_make_head(errand->reply);
    Response response = {HTTP_STATUS_OK, .type = TYPE_BYTES,
                         .body = g_string_free_to_bytes(g_steal_pointer(&errand->reply)),
                         .more = g_bytes_get_size(errand->attachment)};
    peer_respond(errand->peer, &response);
    peer_write(errand->peer, errand->attachment);
}

static void answered(Errand *errand) {
    if (!errand->reply) {
        peer_respond(errand->peer, &(Response){HTTP_STATUS_NO_CONTENT});
    } else if (errand->attachment) {
        send_framed(errand);
    } else {
        enum http_status status = status_of(errand);
        route_send_json(errand->peer, status, g_steal_pointer(&errand->reply));
    }
}

static void end(void *data) {
    g_autofree Posting *posting = data;
    errand_clear(&posting->errand);
    g_clear_pointer(&posting->body, string_free);
}

void serve_rpc(void *data, Peer *peer, const Request *request) {
    const Service *service = data;
    Posting posting = {{service, peer, request, answered},
                       server_role_of(service->server, request_token(request)) == ROLE_STRANGER};
    if (route_admits_body(service, peer, request) && check_size(&posting, request->length)) {
        posting.body = g_string_new(NULL);
        peer_attend(peer, (Attendant){g_memdup2(&posting, sizeof posting), posting.is_stranger,
                                      receive, complete, .end = end});
    }
}

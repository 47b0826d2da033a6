// GET /assets/ID, whole or one range of it.
#include <inttypes.h>
#include <string.h>

#include "routes/routes.h"
#include "rpc/transfer.h"

typedef struct {
    const Service *service;
    Peer *peer; // NULL once the request has ended
    const Request *request;
    char *token;
    Digest digest;
    bool is_reading, has_responded;
    uint64_t next, end; // what is left to send
} Delivery;

static void delivery_free(Delivery *delivery) {
    g_free(delivery->token);
    g_free(delivery);
}

static bool read_offset(const char *text, uint64_t *offset) {
    return g_ascii_string_to_unsigned(text, 10, 0, INT64_MAX, offset, NULL);
}

// False for anything but one range of bytes, which HTTP allows to be answered with the whole.
static bool read_range(const Request *request, uint64_t size, uint64_t *start, uint64_t *end) {
    static const char UNIT[] = "bytes=";
    if (!request_header_starts(request, "range", UNIT)) {
        return false;
    }
    g_auto(GStrv) ends = g_strsplit(request_header(request, "range") + strlen(UNIT), "-", -1);
    uint64_t first = 0, last = INT64_MAX;
    if (g_strv_length(ends) != 2 || (*ends[0] && !read_offset(ends[0], &first)) ||
        ((*ends[1] || !*ends[0]) && !read_offset(ends[1], &last)) || last < first) {
        return false;
    }
    *start = *ends[0] ? first : size - MIN(last, size);
    *end = *ends[0] ? MIN(last + 1, size) : size;
    return true;
}

static void choose_content(Delivery *delivery, uint64_t size, Response *response) {
    delivery->end = size;
    if (read_range(delivery->request, size, &delivery->next, &delivery->end)) {
        if (delivery->next >= size) {
            response_add_header(response, "Content-Range", "bytes */%" PRIu64, size);
            response_set_text(response, HTTP_STATUS_RANGE_NOT_SATISFIABLE,
                              "the range starts past the asset's end");
            return;
        }
        response->status = HTTP_STATUS_PARTIAL_CONTENT;
        response_add_header(response, "Content-Range", "bytes %" PRIu64 "-%" PRIu64 "/%" PRIu64,
                            delivery->next, delivery->end - 1, size);
    }
    response->type = TYPE_BYTES;
    response->more = delivery->end - delivery->next;
}

static void respond(Delivery *delivery, uint64_t size) {
    DigestName name = digest_name(&delivery->digest);
    g_autofree char *tag = g_strdup_printf("\"%s\"", name.text);
    Response response = {HTTP_STATUS_OK};
    response_add_header(&response, "ETag", "%s", tag);
    response_add_header(&response, "Accept-Ranges", "bytes");
    response_add_header(&response, "Cache-Control", "private, max-age=31536000, immutable");
    if (request_holds(delivery->request, tag)) {
        response.status = HTTP_STATUS_NOT_MODIFIED;
    } else {
        choose_content(delivery, size, &response);
    }
    delivery->has_responded = true;
    peer_respond(delivery->peer, &response);
}

static void send_piece(Delivery *delivery, GBytes *piece) {
    size_t size = MIN(g_bytes_get_size(piece), delivery->end - delivery->next);
    g_autoptr(GBytes) wanted = g_bytes_new_from_bytes(piece, 0, size);
    delivery->next += size;
    peer_write(delivery->peer, wanted);
}

// The first is read from the start, since a range can be placed only once the size is known.
static void on_piece(void *data, GBytes *piece, uint64_t size, const Error *error) {
    Delivery *delivery = data;
    delivery->is_reading = false;
    if (!delivery->peer) {
        delivery_free(delivery);
    } else if (error && delivery->has_responded) {
        peer_abort(delivery->peer);
    } else if (error) {
        route_refuse(delivery->service, delivery->peer, delivery->request, error);
    } else if (delivery->has_responded) {
        send_piece(delivery, piece);
    } else {
        respond(delivery, size);
        if (delivery->next == 0) {
            send_piece(delivery, piece);
        }
    }
}

static void read_next(void *data) {
    Delivery *delivery = data;
    delivery->is_reading = true;
    download_piece(delivery->service->server, delivery->token, &delivery->digest, delivery->next,
                   on_piece, delivery);
}

static void end(void *data) {
    Delivery *delivery = data;
    delivery->peer = NULL;
    if (!delivery->is_reading) {
        delivery_free(delivery);
    }
}

void serve_download(void *data, Peer *peer, const Request *request) {
    const Service *service = data;
    const char *name = request->path + strlen("/assets/");
    Delivery delivery = {service, peer, request};
    Error error;
    if (!transfer_admit(service->server, request_token(request), ROLE_VIEWER, "a download",
                        &error)) {
        route_refuse(service, peer, request, &error);
    } else if (!digest_parse(name, &delivery.digest)) {
        error_set(&error, ERROR_NO_ASSET,
                  "'%.80s' is not an asset: an upload gives \"sha256:\" and 64 hex digits", name);
        route_refuse(service, peer, request, &error);
    } else {
        delivery.token = g_strdup(request_token(request));
        peer_attend(peer, (Attendant){g_memdup2(&delivery, sizeof delivery), .complete = read_next,
                                      .drained = read_next, .end = end, .streams = true});
    }
}

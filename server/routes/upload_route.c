// POST /assets.
#include "base/json_writer.h"
#include "routes/routes.h"
#include "rpc/transfer.h"

typedef struct {
    const Service *service;
    Peer *peer;
    const Request *request;
    Upload *upload;
} Arrival;

static void pause_reading(void *data, bool paused) {
    peer_pause(((const Arrival *)data)->peer, paused);
}

static void on_done(void *data, const Digest *digest, uint64_t size, const Error *error) {
    const Arrival *arrival = data;
    if (error) {
        route_refuse(arrival->service, arrival->peer, arrival->request, error);
        return;
    }
    DigestName name = digest_name(digest);
    GString *json = g_string_new("{");
    json_put_string(json, "asset", name.text);
    json_put_number(json, "size", (double)size);
    json_close_object(json);
    route_send_json(arrival->peer, HTTP_STATUS_OK, json);
}

static void receive(void *data, const char *bytes, size_t size) {
    upload_add(((const Arrival *)data)->upload, bytes, size);
}

static void complete(void *data) {
    upload_finish(((const Arrival *)data)->upload);
}

static void end(void *data) {
    g_autofree Arrival *arrival = data;
    upload_release(arrival->upload);
}

void serve_upload(void *data, Peer *peer, const Request *request) {
    const Service *service = data;
    if (!route_admits_body(service, peer, request)) {
        return;
    }
    Arrival *arrival = g_memdup2(&(Arrival){service, peer, request}, sizeof *arrival);
    Error error;
    arrival->upload = upload_begin(service->server, request_token(request), request->length,
                                   (Uploader){arrival, pause_reading, on_done}, &error);
    if (arrival->upload) {
        peer_attend(peer,
                    (Attendant){arrival, false, receive, complete, .end = end, .streams = true});
    } else {
        route_refuse(service, peer, request, &error);
        g_free(arrival);
    }
}

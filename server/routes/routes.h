// The HTTP routes that reach scenes and assets. protocol/http.md describes them. Main thread only.
#pragma once

#include "net/net.h"
#include "net/peer.h"
#include "rpc/server.h"

// What each route is given as its service.
typedef struct {
    Server *server;
    Loop *loop;
    const Limits *limits;
    const Net *net;
} Service;

// Ends with a zeroed one.
extern const Route SERVICE_ROUTES[];

// `data` is the Service.
void serve_rpc(void *data, Peer *peer, const Request *request);
void serve_upload(void *data, Peer *peer, const Request *request);
void serve_download(void *data, Peer *peer, const Request *request);
void serve_render(void *data, Peer *peer, const Request *request);
void serve_health(void *data, Peer *peer, const Request *request);
void serve_metrics(void *data, Peer *peer, const Request *request);

// For those.

#define TYPE_JSON "application/json"
#define TYPE_BYTES "application/octet-stream"

// Takes over `json`.
void route_send_json(Peer *peer, enum http_status status, GString *json);
// What tells an HTTP client of an error of this kind.
enum http_status route_status(const Service *service, const Request *request, ErrorKind kind);
// Responds with that, and with the error as JSON-RPC writes it.
void route_refuse(const Service *service, Peer *peer, const Request *request, const Error *error);
// Responds, unless the body is just the bytes that it stands for.
bool route_admits_body(const Service *service, Peer *peer, const Request *request);

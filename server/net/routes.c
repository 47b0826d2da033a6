#include "net/routes.h"

#include "net/web_files.h"

static void serve_file(void *site, Peer *peer, const Request *request) {
    Response response = {0};
    web_files_serve(&((const Site *)site)->options.access, request, &response);
    peer_respond(peer, &response);
}

// Responds, unless the query has no token or one that may stand there.
static bool admits_query(const Site *site, Peer *peer, const Request *request) {
    const char *token = g_hash_table_lookup(request->query, "token");
    const SessionHandlers *sessions = &site->options.sessions;
    if (token && !sessions->fits_in_url(sessions->service, token)) {
        peer_respond_text(peer, HTTP_STATUS_FORBIDDEN,
                          "only a viewer's token may stand in the address; give any other to "
                          "session.hello, or as Authorization: Bearer");
        return false;
    }
    return true;
}

// libwebsockets is shown only what has been checked, so that the two cannot read it differently.
static GString *restate_handshake(const Request *request) {
    GString *head = g_string_new("GET /ws HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\n"
                                 "Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n");
    g_string_append_printf(head, "Sec-WebSocket-Key: %s\r\n",
                           request_header(request, "sec-websocket-key"));
    if (request_token(request)) {
        g_string_append_printf(head, "Authorization: Bearer %s\r\n", request_token(request));
    }
    return head;
}

static void serve_socket(void *site, Peer *peer, const Request *request) {
    if (request->method != HTTP_GET || !request_header_starts(request, "upgrade", "websocket") ||
        g_strcmp0(request_header(request, "sec-websocket-version"), "13") != 0 ||
        !request_header(request, "sec-websocket-key")) {
        Response response = {0};
        response_add_header(&response, "Upgrade", "websocket");
        response_add_header(&response, "Sec-WebSocket-Version", "13");
        response_set_text(&response, HTTP_STATUS_UPGRADE_REQUIRED, "connect here with a WebSocket");
        peer_respond(peer, &response);
    } else if (request_header(request, "sec-websocket-protocol")) {
        peer_respond_text(peer, HTTP_STATUS_BAD_REQUEST, "connect without a subprotocol");
    } else if (admits_query(site, peer, request)) {
        peer_upgrade(peer, restate_handshake(request));
    }
}

static const Route OWN_ROUTES[] = {
    {HTTP_GET, "/ws", serve_socket},
    {HTTP_GET, NULL, serve_file},
    {0},
};

// Failing that, it notes the methods that the path has.
static const Route *find_route(const Route *routes, const Request *request, GString *allowed) {
    enum http_method method = request->method == HTTP_HEAD ? HTTP_GET : request->method;
    for (const Route *route = routes; route->serve; route++) {
        if (route->pattern ? !g_pattern_match_simple(route->pattern, request->path)
                           : !web_files_has(request->path)) {
            continue;
        }
        if (route->method == method) {
            return route;
        }
        g_string_append_printf(allowed, "%s, ",
                               route->method == HTTP_GET ? "GET, HEAD"
                                                         : http_method_str(route->method));
    }
    return NULL;
}

static void list_methods(Peer *peer, const Request *request, const char *allowed) {
    Response response = {0};
    response_add_header(&response, "Allow", "%sOPTIONS", allowed);
    if (request->method == HTTP_OPTIONS) {
        response.status = HTTP_STATUS_NO_CONTENT;
        response_add_header(&response, "Access-Control-Allow-Methods", "%sOPTIONS", allowed);
        response_add_header(&response, "Access-Control-Allow-Headers",
                            "Authorization, Content-Type, If-None-Match, Range");
        response_add_header(&response, "Access-Control-Max-Age", "600");
    } else {
        g_autofree char *text = g_strdup_printf("this path takes %sOPTIONS", allowed);
        response_set_text(&response, HTTP_STATUS_METHOD_NOT_ALLOWED, text);
    }
    peer_respond(peer, &response);
}

static void put_off(Peer *peer, const char *reason) {
    Response response = {0};
    response_add_header(&response, "Retry-After", "1");
    response_set_text(&response, HTTP_STATUS_SERVICE_UNAVAILABLE, reason);
    peer_respond(peer, &response);
}

static bool has_room(Site *site, Peer *peer) {
    if (site->options.sessions.is_behind(site->options.sessions.service)) {
        put_off(peer, IS_BEHIND);
        return false;
    }
    if (site->request_count < site->options.limits->clients || peers_shed_stranger(site)) {
        return true;
    }
    put_off(peer, "the requests in progress are at the limit clients; try again later");
    return false;
}

static void dispatch(Site *site, Peer *peer, const Request *request) {
    g_autoptr(GString) allowed = g_string_new(NULL);
    const Route *own = find_route(OWN_ROUTES, request, allowed);
    const Route *given = find_route(site->options.routes, request, allowed);
    if (own) {
        own->serve(site, peer, request);
    } else if (given) {
        if (admits_query(site, peer, request) && (given->is_instant || has_room(site, peer))) {
            given->serve(site->options.service, peer, request);
        }
    } else if (allowed->len > 0) {
        list_methods(peer, request, allowed->str);
    } else {
        peer_respond_text(peer, HTTP_STATUS_NOT_FOUND,
                          "not found; there are / (the web client), /ws, /rpc, /assets, "
                          "/assets/ID, /scenes/NAME/render.png, /healthz and /metrics");
    }
}

void routes_serve(Site *site, Peer *peer, Request *request) {
    const char *origin = request_header(request, "origin");
    Error error;
    if (!access_check(&site->options.access, request_header(request, "host"), origin, &error)) {
        peer_respond_text(peer, HTTP_STATUS_FORBIDDEN, error.message);
    } else if (site->stopping) {
        put_off(peer, "the server is stopping");
    } else {
        // Parsed afresh, so that no text of the client's goes into a header unchecked.
        request->reader = origin ? access_parse_origin(origin, &error) : NULL;
        dispatch(site, peer, request);
    }
}

#include "net/routes.h"

#include "net/http.h"
#include "net/site.h"
#include "net/web_files.h"

enum { STATUS_SWITCHING_PROTOCOLS = 101, STATUS_UPGRADE_REQUIRED = 426 };

typedef struct {
    const char *method; // GET also serves HEAD
    const char *path;   // or NULL, and `matches` decides
    void (*serve)(struct lws *wsi, const char *path, Response *response);
    bool (*matches)(const char *path);
} Route;

static void serve_health(struct lws *wsi G_GNUC_UNUSED, const char *path G_GNUC_UNUSED,
                         Response *response) {
    response_add_header(response, "Cache-Control", "no-store");
    response_set_text(response, HTTP_STATUS_OK, "ok");
}

static void serve_socket(struct lws *wsi, const char *path G_GNUC_UNUSED, Response *response) {
    g_autofree char *upgrade = http_header(wsi, WSI_TOKEN_UPGRADE);
    g_autofree char *version = http_header(wsi, WSI_TOKEN_VERSION);
    g_autofree char *token = http_query_value(wsi, "token");
    const SessionHandlers *sessions = &site_of(wsi)->options.sessions;
    if (!upgrade || g_ascii_strcasecmp(upgrade, "websocket") != 0 ||
        g_strcmp0(version, "13") != 0 || lws_hdr_total_length(wsi, WSI_TOKEN_GET_URI) == 0) {
        response_add_header(response, "Upgrade", "websocket");
        response_add_header(response, "Sec-WebSocket-Version", "13");
        response_set_text(response, STATUS_UPGRADE_REQUIRED, "connect here with a WebSocket");
    } else if (lws_hdr_total_length(wsi, WSI_TOKEN_PROTOCOL) > 0) {
        response_set_text(response, HTTP_STATUS_BAD_REQUEST, "connect without a subprotocol");
    } else if (token && !sessions->fits_in_url(sessions->service, token)) {
        response_set_text(
            response, HTTP_STATUS_FORBIDDEN,
            "only a viewer's token may stand in the address; give any other to session.hello");
    } else {
        response->status = STATUS_SWITCHING_PROTOCOLS;
    }
}

static const Route ROUTES[] = {
    {"GET", "/ws", serve_socket},
    {"GET", "/healthz", serve_health},
    {"GET", NULL, web_files_serve, web_files_has},
};

static void dispatch(struct lws *wsi, Response *response) {
    const char *path = NULL;
    const char *method = http_method(wsi, &path);
    g_autoptr(GString) allowed = g_string_new(NULL);
    for (const Route *route = ROUTES; route < ROUTES + G_N_ELEMENTS(ROUTES); route++) {
        if (route->path ? !g_str_equal(route->path, path) : !route->matches(path)) {
            continue;
        }
        bool reads = g_str_equal(route->method, "GET");
        if (g_str_equal(route->method, method) || (reads && g_str_equal(method, "HEAD"))) {
            route->serve(wsi, path, response);
            return;
        }
        g_string_append_printf(allowed, "%s, ", reads ? "GET, HEAD" : route->method);
    }
    if (allowed->len == 0) {
        response_set_text(response, HTTP_STATUS_NOT_FOUND,
                          "not found; the web client is at / and the WebSocket at /ws");
        return;
    }
    response_add_header(response, "Allow", g_string_append(allowed, "OPTIONS")->str);
    if (g_str_equal(method, "OPTIONS")) {
        response->status = HTTP_STATUS_NO_CONTENT;
        response_add_header(response, "Access-Control-Allow-Methods", allowed->str);
        response_add_header(response, "Access-Control-Allow-Headers",
                            "Authorization, Content-Type");
    } else {
        response_set_text(response, HTTP_STATUS_METHOD_NOT_ALLOWED,
                          "method not allowed; the Allow header lists those that are");
    }
}

bool routes_serve(struct lws *wsi) {
    const Site *site = site_of(wsi);
    g_autofree char *host = http_header(wsi, WSI_TOKEN_HOST);
    g_autofree char *origin = http_header(wsi, WSI_TOKEN_ORIGIN);
    Response response = {0};
    Error error;
    if (!access_check(&site->options.access, host, origin, &error)) {
        response_set_text(&response, HTTP_STATUS_FORBIDDEN, error.message);
    } else if (site->stopping) {
        response_set_text(&response, HTTP_STATUS_SERVICE_UNAVAILABLE, "the server is stopping");
    } else {
        dispatch(wsi, &response);
        if (response.status == STATUS_SWITCHING_PROTOCOLS) {
            return true;
        }
        // Parsed afresh, so that no text of the client's goes into a header unchecked.
        g_autofree char *reader = origin ? access_parse_origin(origin, &error) : NULL;
        if (reader) {
            response_add_header(&response, "Access-Control-Allow-Origin", reader);
        }
    }
    response_add_header(&response, "Vary", "Origin");
    response_send(&response, wsi);
    return false;
}

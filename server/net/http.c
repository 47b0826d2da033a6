#include "net/http.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "net/watch.h"

enum { LINGER_SECONDS = 5 };

char *http_header(struct lws *wsi, enum lws_token_indexes name) {
    int length = lws_hdr_total_length(wsi, name);
    if (length <= 0) {
        return NULL;
    }
    // Some versions ask for room for one more separator than they write.
    int room = length + 2;
    char *value = g_malloc0((size_t)room);
    lws_hdr_copy(wsi, value, room, name);
    return g_strstrip(value);
}

char *http_bearer(struct lws *wsi) {
    const char scheme[] = "Bearer ";
    g_autofree char *value = http_header(wsi, WSI_TOKEN_HTTP_AUTHORIZATION);
    bool is_bearer = value && g_ascii_strncasecmp(value, scheme, strlen(scheme)) == 0;
    return is_bearer ? g_strchug(g_strdup(value + strlen(scheme))) : NULL;
}

char *http_query_value(struct lws *wsi, const char *name) {
    int room = lws_hdr_total_length(wsi, WSI_TOKEN_HTTP_URI_ARGS) + 2;
    g_autofree char *pair = g_malloc0((size_t)room), *prefix = g_strconcat(name, "=", NULL);
    for (int i = 0; lws_hdr_copy_fragment(wsi, pair, room, WSI_TOKEN_HTTP_URI_ARGS, i) >= 0; i++) {
        if (g_str_has_prefix(pair, prefix)) {
            return g_strdup(pair + strlen(prefix));
        }
    }
    return NULL;
}

const char *http_method(struct lws *wsi, const char **path) {
    static const char *const NAMES[] = {
        [LWSHUMETH_GET] = "GET",   [LWSHUMETH_POST] = "POST",   [LWSHUMETH_OPTIONS] = "OPTIONS",
        [LWSHUMETH_PUT] = "PUT",   [LWSHUMETH_PATCH] = "PATCH", [LWSHUMETH_DELETE] = "DELETE",
        [LWSHUMETH_HEAD] = "HEAD",
    };
    char *uri = NULL;
    int length = 0;
    int method = lws_http_get_uri_and_method(wsi, &uri, &length);
    *path = uri ? uri : "";
    return method >= 0 && method < (int)G_N_ELEMENTS(NAMES) && NAMES[method] ? NAMES[method] : "";
}

void response_add_header(Response *response, const char *name, const char *value) {
    if (!response->headers) {
        response->headers = g_string_new(NULL);
    }
    g_string_append_printf(response->headers, "%s: %s\r\n", name, value);
}

void response_set_text(Response *response, unsigned int status, const char *text) {
    char *line = g_strconcat(text, "\n", NULL);
    response->status = status;
    response->type = "text/plain; charset=utf-8";
    response->body = g_bytes_new_take(line, strlen(line));
}

static const char *status_phrase(unsigned int status) {
    static const struct {
        unsigned int status;
        const char *phrase;
    } PHRASES[] = {
        {200, "OK"},
        {204, "No Content"},
        {304, "Not Modified"},
        {400, "Bad Request"},
        {403, "Forbidden"},
        {404, "Not Found"},
        {405, "Method Not Allowed"},
        {426, "Upgrade Required"},
        {503, "Service Unavailable"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(PHRASES); i++) {
        if (PHRASES[i].status == status) {
            return PHRASES[i].phrase;
        }
    }
    return "";
}

static bool discard(int fd, void *unused G_GNUC_UNUSED) {
    char bytes[64 << 10];
    ssize_t size = read(fd, bytes, sizeof bytes);
    return size > 0 || (size < 0 && errno == EAGAIN);
}

// Closing a socket that is still being sent to resets it, and the client may never see the
// response. A second descriptor keeps it open for reading.
static void drain_request_body(struct lws *wsi) {
    if (lws_hdr_total_length(wsi, WSI_TOKEN_HTTP_CONTENT_LENGTH) > 0 ||
        lws_hdr_total_length(wsi, WSI_TOKEN_HTTP_TRANSFER_ENCODING) > 0) {
        int fd = fcntl(lws_get_socket_fd(wsi), F_DUPFD_CLOEXEC, 0);
        struct lws *watch = watch_add(lws_get_vhost(wsi), fd, discard, NULL);
        if (watch) {
            lws_set_timeout(watch, PENDING_TIMEOUT_USER_OK, LINGER_SECONDS);
        }
    }
}

// Written whole, so that a response needs no state between callbacks.
void response_send(Response *response, struct lws *wsi) {
    response_add_header(response, "Connection", "close");
    response_add_header(response, "X-Content-Type-Options", "nosniff");
    g_autoptr(GString) headers = g_steal_pointer(&response->headers);
    g_autoptr(GBytes) body = g_steal_pointer(&response->body);
    size_t size = 0;
    const char *bytes = body ? g_bytes_get_data(body, &size) : NULL;

    g_autoptr(GString) text = g_string_new(NULL);
    g_string_set_size(text, LWS_PRE);
    g_string_append_printf(text, "HTTP/1.1 %u %s\r\n%s", response->status,
                           status_phrase(response->status), headers->str);
    if (body) {
        g_string_append_printf(text, "Content-Type: %s\r\nContent-Length: %zu\r\n", response->type,
                               size);
    }
    g_string_append(text, "\r\n");
    if (bytes && lws_hdr_total_length(wsi, WSI_TOKEN_HEAD_URI) == 0) {
        g_string_append_len(text, bytes, (gssize)size);
    }
    // What the kernel has taken, it delivers after the close, however slow the link.
    setsockopt(lws_get_socket_fd(wsi), SOL_SOCKET, SO_SNDBUF, &(int){4 << 20}, sizeof(int));
    unsigned char *start = (unsigned char *)text->str + LWS_PRE;
    if (lws_write(wsi, start, text->len - LWS_PRE, LWS_WRITE_HTTP_FINAL) >= 0) {
        drain_request_body(wsi);
    }
}

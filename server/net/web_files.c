#include "net/web_files.h"

#include "base/digest.h"
#include "base/embedded.h"

// Only Lit's own templates may become markup. 'self' covers the page's WebSocket.
#define CONTENT_POLICY                                                                             \
    "default-src 'none'; script-src 'self'; style-src 'self'; "                                    \
    "require-trusted-types-for 'script'; trusted-types lit-html; "                                 \
    "img-src 'self' blob: data:; connect-src 'self'; base-uri 'none'; form-action 'none'; "        \
    "frame-ancestors 'self' "

static const EmbeddedFile *find(const char *path) {
    g_autofree char *name = g_strconcat("web", g_str_equal(path, "/") ? "/index.html" : path, NULL);
    return embedded_find(name);
}

static const char *media_type(const char *name) {
    static const char *const TYPES[][2] = {
        {".html", "text/html; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".svg", "image/svg+xml"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(TYPES); i++) {
        if (g_str_has_suffix(name, TYPES[i][0])) {
            return TYPES[i][1];
        }
    }
    return "application/octet-stream";
}

bool web_files_has(const char *path) {
    return find(path) != NULL;
}

void web_files_serve(const Access *access, const Request *request, Response *response) {
    const EmbeddedFile *file = find(request->path);
    Digest digest = digest_of(file->data, file->size);
    DigestName name = digest_name(&digest);
    g_autofree char *tag = g_strdup_printf("\"%s\"", name.text);
    g_autofree char *framers = g_strjoinv(" ", (char **)access->origins);
    g_autofree char *policy = g_strchomp(g_strconcat(CONTENT_POLICY, framers, NULL));
    response_add_header(response, "ETag", "%s", tag);
    response_add_header(response, "Cache-Control", "no-cache");
    response_add_header(response, "Content-Security-Policy", "%s", policy);

    if (request_holds(request, tag)) {
        response->status = HTTP_STATUS_NOT_MODIFIED;
        return;
    }
    response->status = HTTP_STATUS_OK;
    response->type = media_type(file->name);
    response->body = g_bytes_new_static(file->data, file->size);
}

// Reads an HTTP request's head and writes the response. Each connection serves one request.
#pragma once

#include <glib.h>
#include <libwebsockets.h>

typedef struct {
    unsigned int status;
    GString *headers;
    const char *type; // NULL when there is no body
    GBytes *body;
} Response;

// The caller frees these. NULL when absent.
char *http_header(struct lws *wsi, enum lws_token_indexes name);
char *http_bearer(struct lws *wsi);
char *http_query_value(struct lws *wsi, const char *name);

// The method's name, and the decoded path without its query.
const char *http_method(struct lws *wsi, const char **path);

// `value` must hold no line break.
void response_add_header(Response *response, const char *name, const char *value);
void response_set_text(Response *response, unsigned int status, const char *text);

// Writes and frees the response. The caller then closes the connection.
void response_send(Response *response, struct lws *wsi);

// A server that is reached over HTTP or HTTPS.
#pragma once

#include <glib.h>

#include "base/error.h"

// `address` may lack its scheme, or be a link that the server printed, with its token. `token` may
// be NULL.
typedef struct {
    char *address, *token;
    char *authority; // a PEM file of the certificates to trust, or NULL for the system's
} Remote;

// Takes those two apart, leaving an address that a route can be appended to.
bool remote_tidy(Remote *remote, Error *error);

typedef struct {
    long status;
    bool is_binary;
    GBytes *body;
} Answer;

// Posts `head`, which may be empty, and then `body`, which may be NULL. It fails only if there is
// no whole response. The caller owns the answer's body.
bool remote_post(const Remote *remote, const char *route, const GString *head, GBytes *body,
                 Answer *answer, Error *error);

// Keeps pages of other sites from using a visitor's browser to reach the server.
#pragma once

#include "base/error.h"

typedef struct {
    // Unless this is set, Host must be a loopback name or `host`, which defeats DNS rebinding.
    bool any_host;
    const char *host;
    char *const *origins; // allowed besides the server's own; from access_parse_origin, NULL-ended
} Access;

// An origin as a browser would send it, or "*" or "null". The caller frees it. NULL on failure.
char *access_parse_origin(const char *text, Error *error);

// Judges a request by its Host and Origin headers, which are NULL when absent.
bool access_check(const Access *access, const char *host, const char *origin, Error *error);

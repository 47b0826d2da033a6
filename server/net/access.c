#include "net/access.h"

#include <arpa/inet.h>
#include <glib.h>
#include <string.h>

// NULL unless `text` is a scheme, a host and perhaps a port.
static GUri *parse_site(const char *text) {
    g_autofree char *lower = g_ascii_strdown(text, -1);
    g_autoptr(GUri) uri = g_uri_parse(lower, G_URI_FLAGS_SCHEME_NORMALIZE, NULL);
    const char *host = uri ? g_uri_get_host(uri) : NULL;
    bool bare = host && *host && !host[strspn(host, G_CSET_a_2_z G_CSET_DIGITS ".-_:")] &&
                !g_uri_get_userinfo(uri) && !g_uri_get_query(uri) && !g_uri_get_fragment(uri) &&
                strlen(g_uri_get_path(uri)) <= 1;
    return bare ? g_steal_pointer(&uri) : NULL;
}

static GUri *parse_host(const char *scheme, const char *host) {
    g_autofree char *text = g_strconcat(scheme, "://", host, NULL);
    return parse_site(text);
}

char *access_parse_origin(const char *text, Error *error) {
    if (g_str_equal(text, "*") || g_str_equal(text, "null")) {
        return g_strdup(text);
    }
    g_autoptr(GUri) site = parse_site(text);
    if (!site) {
        error_set(error, ERROR_INVALID,
                  "'%s' is not an origin, such as https://example.com or http://localhost:5173",
                  text);
        return NULL;
    }
    // As browsers spell it: with neither the scheme's default port nor a final slash.
    g_autofree char *url = g_uri_join(G_URI_FLAGS_SCHEME_NORMALIZE, g_uri_get_scheme(site), NULL,
                                      g_uri_get_host(site), g_uri_get_port(site), "/", NULL, NULL);
    return g_strndup(url, strlen(url) - 1);
}

static bool is_loopback(GUri *site) {
    const char *name = g_uri_get_host(site);
    unsigned char address[4];
    return g_str_equal(name, "localhost") || g_str_has_suffix(name, ".localhost") ||
           g_str_equal(name, "::1") ||
           (inet_pton(AF_INET, name, address) == 1 && address[0] == IN_LOOPBACKNET);
}

static bool allows_host(const Access *access, const char *host) {
    g_autoptr(GUri) site = parse_host("http", host);
    return site &&
           (is_loopback(site) || g_ascii_strcasecmp(g_uri_get_host(site), access->host) == 0);
}

// The scheme may be https too, as a proxy may have ended TLS.
static bool is_own_origin(const char *host, const char *origin) {
    if (!g_str_has_prefix(origin, "http://") && !g_str_has_prefix(origin, "https://")) {
        return false;
    }
    g_autoptr(GUri) page = parse_site(origin);
    g_autoptr(GUri) server = page ? parse_host(g_uri_get_scheme(page), host) : NULL;
    return server && g_uri_get_port(page) == g_uri_get_port(server) &&
           (g_str_equal(g_uri_get_host(page), g_uri_get_host(server)) ||
            (is_loopback(page) && is_loopback(server)));
}

bool access_check(const Access *access, const char *host, const char *origin, Error *error) {
    if (host && !access->any_host && !allows_host(access, host)) {
        return fail(error, ERROR_FORBIDDEN,
                    "without a token this server answers only to loopback names such as localhost; "
                    "start it with --token to use another Host");
    }
    const char *const *allowed = (const char *const *)access->origins;
    return !origin || (host && is_own_origin(host, origin)) || g_strv_contains(allowed, origin) ||
           g_strv_contains(allowed, "*") ||
           fail(error, ERROR_FORBIDDEN,
                "pages from this Origin may not use the server; name it in --allow-origin");
}

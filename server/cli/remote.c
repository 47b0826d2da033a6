#include "cli/remote.h"

#include <curl/curl.h>
#include <string.h>

#include "cli/terminal.h"

enum { CONNECT_SECONDS = 15, UPLOAD_BUFFER_BYTES = 1 << 20 };

bool remote_tidy(Remote *remote, Error *error) {
    g_autofree char *given = g_strstrip(remote->address);
    g_autofree char *text = g_strconcat(strstr(given, "://") ? "" : "http://", given, NULL);
    g_autoptr(GUri) uri = g_uri_parse(text, G_URI_FLAGS_ENCODED, NULL);
    const char *scheme = uri ? g_uri_get_scheme(uri) : "";
    remote->address = NULL;
    if (!g_strv_contains((const char *const[]){"http", "https", "ws", "wss", NULL}, scheme) ||
        !*g_uri_get_host(uri)) {
        // It may hold a token, so it is not repeated.
        return fail(error, ERROR_INVALID, "the URL must be like http://localhost:7480");
    }
    g_autoptr(GRegex) route = g_regex_new("(/(ws|rpc))?/*$", 0, 0, NULL);
    g_autofree char *prefix =
        g_regex_replace_literal(route, g_uri_get_path(uri), -1, 0, "", 0, NULL);
    remote->address =
        g_uri_join(G_URI_FLAGS_ENCODED,
                   g_str_equal(scheme, "https") || g_str_equal(scheme, "wss") ? "https" : "http",
                   NULL, g_uri_get_host(uri), g_uri_get_port(uri), prefix, NULL, NULL);
    const char *fragment = g_uri_get_fragment(uri);
    g_autoptr(GHashTable) linked = fragment ? g_uri_parse_params(fragment, -1, "&", 0, NULL) : NULL;
    if (!remote->token && linked) {
        remote->token = g_strdup(g_hash_table_lookup(linked, "token"));
    }
    return !remote->token || !strpbrk(g_strstrip(remote->token), "\r\n") ||
           fail(error, ERROR_INVALID, "the token has a line break in it");
}

typedef struct {
    const GString *head;
    GBytes *body;
    size_t sent;
    GString *received;
    Progress progress;
} Transfer;

static size_t give(char *buffer, size_t unit G_GNUC_UNUSED, size_t room, void *data) {
    Transfer *transfer = data;
    size_t size = transfer->head->len, start = transfer->sent;
    const char *bytes = transfer->head->str;
    if (start >= size && transfer->body) {
        start -= size;
        bytes = g_bytes_get_data(transfer->body, &size);
    }
    size_t count = MIN(room, size - start);
    memcpy(buffer, bytes + start, count);
    transfer->sent += count;
    return count;
}

static size_t take(char *bytes, size_t unit G_GNUC_UNUSED, size_t size, void *data) {
    g_string_append_len(((Transfer *)data)->received, bytes, (gssize)size);
    return size;
}

static int report(void *data, curl_off_t to_get, curl_off_t got, curl_off_t to_send,
                  curl_off_t sent) {
    Progress *progress = &((Transfer *)data)->progress;
    if (to_get > 0) {
        progress_set(progress, (double)got / (double)to_get, "receiving");
    } else if (sent < to_send) {
        progress_set(progress, (double)sent / (double)to_send, "sending");
    } else {
        progress_set(progress, -1, "waiting for the server");
    }
    return 0;
}

static struct curl_slist *new_headers(const Remote *remote, bool is_binary) {
    struct curl_slist *headers =
        curl_slist_append(NULL, is_binary ? "Content-Type: application/octet-stream"
                                          : "Content-Type: application/json");
    g_autofree char *bearer = g_strconcat("Authorization: Bearer ", remote->token, NULL);
    return remote->token && *remote->token ? curl_slist_append(headers, bearer) : headers;
}

static void prepare(CURL *curl, Transfer *transfer) {
    size_t size = transfer->head->len + (transfer->body ? g_bytes_get_size(transfer->body) : 0);
    curl_easy_setopt(curl, CURLOPT_POST, 1L);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)size);
    curl_easy_setopt(curl, CURLOPT_UPLOAD_BUFFERSIZE, (long)UPLOAD_BUFFER_BYTES);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(curl, CURLOPT_READFUNCTION, give);
    curl_easy_setopt(curl, CURLOPT_READDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, report);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, transfer);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
}

// A proxy that the environment names would look for this machine's server on its own.
static void spare_loopback(CURL *curl) {
    const char *spared = g_getenv("no_proxy") ? g_getenv("no_proxy") : g_getenv("NO_PROXY");
    g_autofree char *hosts = g_strjoin(",", "localhost,127.0.0.1,::1", spared, NULL);
    curl_easy_setopt(curl, CURLOPT_NOPROXY, g_strcmp0(spared, "*") == 0 ? spared : hosts);
}

bool remote_post(const Remote *remote, const char *route, const GString *head, GBytes *body,
                 Answer *answer, Error *error) {
    g_autofree char *url = g_strconcat(remote->address, route, NULL);
    Transfer transfer = {head, body, .received = g_string_new(NULL), progress_new(true)};
    struct curl_slist *headers = new_headers(remote, body != NULL);
    CURL *curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    prepare(curl, &transfer);
    spare_loopback(curl);
    if (remote->authority) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, remote->authority);
        curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
    }
    char detail[CURL_ERROR_SIZE] = "";
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, detail);
    CURLcode outcome = curl_easy_perform(curl);
    progress_erase(&transfer.progress);

    const char *type = NULL;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &answer->status);
    curl_easy_getinfo(curl, CURLINFO_CONTENT_TYPE, &type);
    answer->is_binary = g_strcmp0(type, "application/octet-stream") == 0;
    answer->body = g_string_free_to_bytes(transfer.received);
    curl_easy_cleanup(curl);
    curl_slist_free_all(headers);
    if (outcome == CURLE_PEER_FAILED_VERIFICATION || outcome == CURLE_SSL_CACERT_BADFILE) {
        return fail(error, ERROR_INTERNAL, "cannot trust %s: %s; --ca names a PEM file to trust",
                    remote->address, detail);
    }
    return outcome == CURLE_OK || fail(error, ERROR_INTERNAL, "no answer from %s: %s",
                                       remote->address, curl_easy_strerror(outcome));
}

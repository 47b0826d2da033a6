#include "net/certificate.h"

#include <errno.h>
#include <glib.h>
#include <openssl/err.h>
#include <stdio.h>

#include "base/log.h"

// OpenSSL would ask the terminal.
static int refuse_passphrase(char *buffer G_GNUC_UNUSED, int size G_GNUC_UNUSED,
                             int writes G_GNUC_UNUSED, void *was_asked) {
    if (was_asked) {
        *(bool *)was_asked = true;
    }
    return -1;
}

static bool check_readable(const char *flag, const char *path, Error *error) {
    FILE *file = fopen(path, "re");
    bool ok = (file && (fgetc(file) != EOF || !ferror(file))) ||
              fail(error, ERROR_INVALID, "%s: cannot read %s: %s", flag, path, g_strerror(errno));
    if (file) {
        fclose(file);
    }
    return ok;
}

static bool use_key(SSL_CTX *context, const char *path, Error *error) {
    bool is_locked = false;
    SSL_CTX_set_default_passwd_cb(context, refuse_passphrase);
    SSL_CTX_set_default_passwd_cb_userdata(context, &is_locked);
    bool ok = SSL_CTX_use_PrivateKey_file(context, path, SSL_FILETYPE_PEM) == 1;
    SSL_CTX_set_default_passwd_cb_userdata(context, NULL);
    return ok || fail(error, ERROR_INVALID, "--key: %s %s", path,
                      is_locked ? "has a passphrase; 'openssl pkey' writes a copy without one"
                                : "holds no private key in PEM form (BEGIN PRIVATE KEY)");
}

static bool use_chain(SSL_CTX *context, const char *path, Error *error) {
    if (SSL_CTX_use_certificate_chain_file(context, path) == 1) {
        return true;
    }
    unsigned long cause = ERR_peek_error();
    return ERR_GET_REASON(cause) == PEM_R_NO_START_LINE
               ? fail(error, ERROR_INVALID,
                      "--cert: %s holds no certificate in PEM form (BEGIN CERTIFICATE)", path)
               : fail(error, ERROR_INVALID, "--cert: cannot use %s: %s", path,
                      ERR_reason_error_string(cause));
}

// The key comes first, so that a mismatch shows only in the last check.
static bool use_pair(SSL_CTX *context, const char *chain, const char *key, Error *error) {
    return check_readable("--cert", chain, error) && check_readable("--key", key, error) &&
           use_key(context, key, error) && use_chain(context, chain, error) &&
           (SSL_CTX_check_private_key(context) == 1 ||
            fail(error, ERROR_INVALID, "--key %s is not that of the first certificate in --cert %s",
                 key, chain));
}

SSL_CTX *certificate_load(const char *chain, const char *key, Error *error) {
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    // HTTP and WebSocket both show where a message ends, so one that is cut short is noticed.
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_IGNORE_UNEXPECTED_EOF);
    SSL_CTX_set_read_ahead(context, true);
    ERR_clear_error();
    if (!use_pair(context, chain, key, error)) {
        SSL_CTX_free(context);
        return NULL;
    }
    if (X509_cmp_current_time(X509_get0_notAfter(SSL_CTX_get0_certificate(context))) < 0) {
        log_warning("the certificate in %s has expired, so clients will refuse it", chain);
    }
    return context;
}

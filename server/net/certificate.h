// What a server needs to speak TLS.
#pragma once

#include <openssl/ssl.h>

#include "base/error.h"

// Both files are PEM, and may be the same. The chain starts with the server's own certificate.
// Release it with SSL_CTX_free. NULL on failure.
SSL_CTX *certificate_load(const char *chain, const char *key, Error *error);

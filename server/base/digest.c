#include "base/digest.h"

#include <glib.h>
#include <openssl/crypto.h>
#include <openssl/sha.h>
#include <string.h>

#define PREFIX "sha256:"
enum { PREFIX_LENGTH = sizeof PREFIX - 1 };

Digest digest_of(const void *data, size_t size) {
    Digest digest;
    SHA256(data, size, digest.bytes);
    return digest;
}

DigestName digest_name(const Digest *digest) {
    DigestName name = {PREFIX};
    OPENSSL_buf2hexstr_ex(name.text + PREFIX_LENGTH, sizeof name.text - PREFIX_LENGTH, NULL,
                          digest->bytes, sizeof digest->bytes, '\0');
    for (char *c = name.text; *c; c++) {
        *c = g_ascii_tolower(*c);
    }
    return name;
}

bool digest_parse(const char *name, Digest *digest) {
    return strlen(name) == PREFIX_LENGTH + 2 * sizeof digest->bytes &&
           g_str_has_prefix(name, PREFIX) &&
           OPENSSL_hexstr2buf_ex(digest->bytes, sizeof digest->bytes, NULL, name + PREFIX_LENGTH,
                                 '\0');
}

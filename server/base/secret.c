#include "base/secret.h"

#include <glib.h>
#include <sys/random.h>

char *secret_new(const char *prefix) {
    unsigned char bytes[24];
    if (getentropy(bytes, sizeof bytes) != 0) {
        g_error("the system gives no random numbers");
    }
    g_autofree char *text = g_base64_encode(bytes, sizeof bytes);
    return g_strconcat(prefix, g_strdelimit(g_strdelimit(text, "+", '-'), "/", '_'), NULL);
}

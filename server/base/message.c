#include "base/message.h"

#include <stdint.h>
#include <string.h>

bool message_split(GBytes *message, JsonText *json, GBytes **attachment, Error *error) {
    size_t size = 0;
    const char *bytes = g_bytes_get_data(message, &size);
    uint32_t length = 0;
    if (size >= sizeof length) {
        memcpy(&length, bytes, sizeof length);
        length = GUINT32_FROM_LE(length);
    }
    size_t head = sizeof length + length;
    if (head > size) {
        return fail(error, ERROR_BAD_REQUEST,
                    "a binary message is a 32-bit little-endian length, that much JSON, then the "
                    "attachment; this one needs %zu bytes and has %zu",
                    head, size);
    }
    *json = (JsonText){bytes + sizeof length, length};
    *attachment = g_bytes_new_from_bytes(message, head, size - head);
    return true;
}

void message_make_head(GString *json) {
    while ((sizeof(uint32_t) + json->len) % 8 != 0) {
        g_string_append_c(json, ' ');
    }
    uint32_t length = GUINT32_TO_LE((uint32_t)json->len);
    g_string_prepend_len(json, (const char *)&length, sizeof length);
}

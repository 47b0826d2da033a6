// Appends JSON to a GString. Unlike cJSON's printer, it writes doubles that read back bit for bit.
//
// `key` names the member inside an object, and is NULL anywhere else. Commas are added as needed.
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "base/json_text.h"

void json_open_object(GString *out, const char *key);
void json_close_object(GString *out);
void json_open_array(GString *out, const char *key);
void json_close_array(GString *out);

void json_put_null(GString *out, const char *key);
void json_put_bool(GString *out, const char *key, bool value);
// Not-a-number and the infinities become null.
void json_put_number(GString *out, const char *key, double value);
void json_put_numbers(GString *out, const char *key, const double *values, size_t count);
// NULL becomes null, and bytes that are not UTF-8 become U+FFFD.
void json_put_string(GString *out, const char *key, const char *value);
void json_put_text(GString *out, const char *key, JsonText value);

// Nothing for NULL.
static inline void json_put_given_string(GString *out, const char *key, const char *value) {
    if (value) {
        json_put_string(out, key, value);
    }
}

// Those of a list or an object that was written here, with no space inside its brackets.
static inline void json_put_entries(GString *out, JsonText container) {
    if (container.size > 2) {
        json_put_text(out, NULL, (JsonText){container.start + 1, container.size - 2});
    }
}

// They end with NULL.
static inline void json_put_strings(GString *out, const char *key, const char *const *values) {
    json_open_array(out, key);
    for (; *values; values++) {
        json_put_string(out, NULL, *values);
    }
    json_close_array(out);
}

// The one that the cursor is at, as it was written.
static inline void json_put_member(GString *out, const JsonCursor *member) {
    const char *end = member->value.start + member->value.size;
    json_put_text(out, NULL, (JsonText){member->key.start, (size_t)(end - member->key.start)});
}

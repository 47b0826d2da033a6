// JSON text, checked and then read in place.
//
// cJSON accepts broken text, cuts strings at \u0000, and takes 80 bytes of heap for each number.
// So text is checked first, and cJSON gets only the pieces that are wanted as a tree.
#pragma once

#include <cjson/cJSON.h>
#include <glib.h>

#include "base/error.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cJSON, cJSON_Delete)

// Borrowed, and not terminated. `start` is NULL for a value that is absent.
typedef struct {
    const char *start;
    size_t size;
} JsonText;

// Accepts exactly one RFC 8259 value in UTF-8, without \u0000 or lone surrogates and within
// LIMIT_JSON_DEPTH, and trims `text` to it. Everything below needs text that has passed,
// but after an ERROR_INVALID the grammar has, so the text can still be stepped through.
bool json_check(JsonText *text, Error *error);

// The caller owns the tree, which is NULL for a value that is absent.
cJSON *json_parse(JsonText text);

static inline bool json_is_object(JsonText text) {
    return text.start && *text.start == '{';
}

static inline bool json_is_array(JsonText text) {
    return text.start && *text.start == '[';
}

static inline bool json_is_string(JsonText text) {
    return text.start && *text.start == '"';
}

static inline bool json_is_number(JsonText text) {
    return text.start && (*text.start == '-' || g_ascii_isdigit(*text.start));
}

static inline bool json_is_null(JsonText text) {
    return text.start && *text.start == 'n';
}

// Whether it is ASCII that stands for itself in a string.
static inline bool json_is_plain(char c) {
    return (signed char)c >= ' ' && c != '"' && c != '\\';
}

// The content of a string, which the caller g_frees. NULL if the text is anything else.
char *json_read_string(JsonText text);
// Whether the text is a string with this content, which must not need escapes.
bool json_string_is(JsonText text, const char *content);

typedef struct {
    const char *next, *end;
    bool in_object;
    JsonText key; // with its quotes; in an object only
    JsonText value;
} JsonCursor;

// Steps through an array or an object: `for (JsonCursor c = json_cursor(t); json_next(&c);)`.
JsonCursor json_cursor(JsonText container);
bool json_next(JsonCursor *cursor);

// The value of the first member with this name.
JsonText json_member(JsonText object, const char *name);

#include "base/json_writer.h"

#include <math.h>
#include <string.h>

#include "base/json_number.h"

// Where that many more bytes can go, until end_at. It saves a call into GLib for each small piece.
static char *room_for(GString *out, size_t size) {
    size_t length = out->len;
    if (length + size >= out->allocated_len) {
        g_string_truncate(g_string_set_size(out, length + size), length);
    }
    return out->str + length;
}

static void end_at(GString *out, char *end) {
    *end = '\0';
    out->len = (size_t)(end - out->str);
}

static void append_escaped(GString *out, const char *text) {
    g_autofree char *mended = g_utf8_validate(text, -1, NULL) ? NULL : g_utf8_make_valid(text, -1);
    for (const char *c = mended ? mended : text; *c; c++) {
        if ((unsigned char)*c < ' ') {
            g_string_append_printf(out, "\\u%04x", *c);
            continue;
        }
        if (*c == '"' || *c == '\\') {
            g_string_append_c(out, '\\');
        }
        g_string_append_c(out, *c);
    }
}

static void append_quoted(GString *out, const char *text) {
    char *at = room_for(out, strlen(text) + 1);
    *at++ = '"';
    while (json_is_plain(*text)) {
        *at++ = *text++;
    }
    end_at(out, at);
    if (*text) {
        append_escaped(out, text);
    }
    g_string_append_c(out, '"');
}

static void begin_value(GString *out, const char *key) {
    char last = out->len ? out->str[out->len - 1] : '[';
    if (last != '[' && last != '{') {
        g_string_append_c(out, ',');
    }
    if (key) {
        append_quoted(out, key);
        g_string_append_c(out, ':');
    }
}

static void put_literal(GString *out, const char *key, const char *literal) {
    begin_value(out, key);
    end_at(out, stpcpy(room_for(out, strlen(literal)), literal));
}

void json_open_object(GString *out, const char *key) {
    put_literal(out, key, "{");
}

void json_close_object(GString *out) {
    g_string_append_c(out, '}');
}

void json_open_array(GString *out, const char *key) {
    put_literal(out, key, "[");
}

void json_close_array(GString *out) {
    g_string_append_c(out, ']');
}

void json_put_null(GString *out, const char *key) {
    put_literal(out, key, "null");
}

void json_put_bool(GString *out, const char *key, bool value) {
    put_literal(out, key, value ? "true" : "false");
}

void json_put_number(GString *out, const char *key, double value) {
    if (!isfinite(value)) {
        json_put_null(out, key);
        return;
    }
    begin_value(out, key);
    char *at = room_for(out, JSON_NUMBER_ROOM);
    end_at(out, at + json_format_number(value, at));
}

void json_put_numbers(GString *out, const char *key, const double *values, size_t count) {
    json_open_array(out, key);
    for (size_t i = 0; i < count; i++) {
        json_put_number(out, NULL, values[i]);
    }
    json_close_array(out);
}

void json_put_string(GString *out, const char *key, const char *value) {
    if (!value) {
        json_put_null(out, key);
        return;
    }
    begin_value(out, key);
    append_quoted(out, value);
}

void json_put_text(GString *out, const char *key, JsonText value) {
    begin_value(out, key);
    g_string_append_len(out, value.start, (gssize)value.size);
}

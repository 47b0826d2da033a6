#include "base/json_writer.h"

#include <inttypes.h>
#include <math.h>

static void append_quoted(GString *out, const char *text) {
    g_autofree char *mended = g_utf8_validate(text, -1, NULL) ? NULL : g_utf8_make_valid(text, -1);
    g_string_append_c(out, '"');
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
    g_string_append(out, literal);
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
    char digits[G_ASCII_DTOSTR_BUF_SIZE] = "null";
    if (value != 0 && fabs(value) < 0x1p53 && value == trunc(value)) {
        g_snprintf(digits, sizeof digits, "%" PRId64, (int64_t)value);
    } else if (isfinite(value)) {
        static const char *const SHORTEST_FIRST[] = {"%.15g", "%.16g", "%.17g"};
        for (size_t i = 0; i < G_N_ELEMENTS(SHORTEST_FIRST); i++) {
            g_ascii_formatd(digits, sizeof digits, SHORTEST_FIRST[i], value);
            if (g_ascii_strtod(digits, NULL) == value) {
                break;
            }
        }
    }
    put_literal(out, key, digits);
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

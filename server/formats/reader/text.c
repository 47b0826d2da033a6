#include "formats/reader/text.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

// iconv would have to load a module, which the sandbox forbids.
static GBytes *decode_utf16(const uint8_t *data, size_t size) {
    size_t count = size / 2 - 1, high = data[0] == 0xFF;
    gunichar2 *units = g_new0(gunichar2, count + 1);
    for (size_t i = 0; i < count; i++) {
        const uint8_t *unit = data + 2 * (i + 1);
        units[i] = (gunichar2)(unit[high] << 8 | unit[1 - high]);
    }
    glong length = 0;
    char *text = g_utf16_to_utf8(units, (glong)count, NULL, &length, NULL);
    g_free(units);
    return text ? g_bytes_new_take(text, (size_t)length) : NULL;
}

GBytes *text_decode(GBytes *file) {
    size_t size = 0;
    const uint8_t *data = g_bytes_get_data(file, &size);
    if (size >= 3 && memcmp(data, "\xEF\xBB\xBF", 3) == 0) {
        return g_bytes_new_from_bytes(file, 3, size - 3);
    }
    bool is_utf16 = size >= 2 && (!memcmp(data, "\xFF\xFE", 2) || !memcmp(data, "\xFE\xFF", 2));
    GBytes *text = is_utf16 ? decode_utf16(data, size) : NULL;
    return text ? text : g_bytes_ref(file);
}

char *text_name(const char *raw) {
    if (g_utf8_validate(raw, -1, NULL)) {
        return g_strdup(raw);
    }
    GString *name = g_string_new(NULL);
    for (const char *c = raw; *c; c++) {
        g_string_append_unichar(name, (unsigned char)*c);
    }
    return g_string_free(name, false);
}

TextLines text_lines(GBytes *text) {
    size_t size = g_bytes_get_size(text);
    const char *data = size ? g_bytes_get_data(text, NULL) : "";
    GString *line = g_string_new(NULL);
    return (TextLines){
        .start = data, .next = data, .end = data + size, .line = line, .rest = line->str};
}

void text_lines_clear(TextLines *lines) {
    g_string_free(lines->line, true);
}

double text_fraction(const TextLines *lines) {
    return (double)(lines->next - lines->start) / (double)MAX(lines->end - lines->start, 1);
}

static char *past_space(char *text) {
    while (g_ascii_isspace(*text)) {
        text++;
    }
    return text;
}

static void append_line(TextLines *lines) {
    const char *start = lines->next, *stop = start;
    unsigned bits = 0;
    while (stop < lines->end && *stop != '\n' && *stop != '\r') {
        bits |= (unsigned char)*stop++;
    }
    bool is_crlf = lines->end - stop >= 2 && stop[0] == '\r' && stop[1] == '\n';
    lines->next = stop + (stop < lines->end) + is_crlf;
    lines->number++;
    GString *line = g_string_append_len(lines->line, start, stop - start);
    if (bits >= 0x80) {
        // Text copied from a web page has the first, and files joined end to end the second.
        g_string_replace(line, "\u00A0", " ", 0);
        g_string_replace(line, "\uFEFF", "", 0);
    }
    while (line->len > 0 && g_ascii_isspace(line->str[line->len - 1])) {
        g_string_truncate(line, line->len - 1);
    }
    lines->rest = past_space(line->str);
}

bool text_next_line(TextLines *lines) {
    lines->rest = g_string_truncate(lines->line, 0)->str;
    while (lines->line->len == 0 && lines->next < lines->end) {
        append_line(lines);
    }
    return lines->line->len > 0;
}

void text_join_continuations(TextLines *lines) {
    GString *line = lines->line;
    while (*lines->rest != '#' && line->len > 0 && line->str[line->len - 1] == '\\') {
        line->str[line->len - 1] = ' ';
        append_line(lines);
    }
}

void text_drop_comment(TextLines *lines) {
    char *comment = strchr(lines->rest, '#');
    if (comment) {
        *comment = '\0';
        g_strchomp(lines->rest);
    }
}

static char *word_end(char *word) {
    while (*word && !g_ascii_isspace(*word)) {
        word++;
    }
    return word;
}

char *text_word(TextLines *lines) {
    char *word = lines->rest, *end = word_end(word);
    lines->rest = past_space(end);
    *end = '\0';
    return word;
}

bool text_number(TextLines *lines, double *value) {
    char *word = lines->rest, *end = word_end(word), *parsed = NULL;
    char *comma = memchr(word, ',', (size_t)(end - word));
    if (comma) {
        *comma = '.';
    }
    double number = g_ascii_strtod(word, &parsed);
    if (end == word || parsed != end) {
        if (comma) {
            *comma = ',';
        }
        return false;
    }
    *value = number;
    lines->rest = past_space(end);
    return true;
}

bool text_copy_number(TextLines *lines, GString *out) {
    char *word = lines->rest;
    double value = 0;
    if (!text_number(lines, &value)) {
        return false;
    }
    g_string_append_c(out, ' ');
    // assimp reads hexadecimal and 20 digits as 0, and does not count ".5" as a number. Printing
    // is slow, so other spellings are kept.
    size_t length = strspn(word, "0123456789.eE+-");
    bool is_plain = *word != '.' && fabs(value) < 1e18 && word + length == word_end(word);
    if (is_plain) {
        g_string_append_len(out, word, (gssize)length);
    } else {
        char text[G_ASCII_DTOSTR_BUF_SIZE];
        g_string_append(out, g_ascii_dtostr(text, sizeof text, value));
    }
    return true;
}

size_t text_numbers(TextLines *lines, double *values, size_t most) {
    size_t count = 0;
    while (count < most && text_number(lines, &values[count])) {
        count++;
    }
    return count;
}

#include "formats/reader/threemf/attributes.h"

#include <string.h>

#include "base/limits.h"

Attribute attribute_value(const PartReader *reader, const char *name) {
    enum { NAME = 0, START = 3, END, STRIDE };
    for (size_t i = 0; i < reader->attribute_count; i++) {
        const char **attribute = (const char **)reader->attributes + i * STRIDE;
        if (strcmp(attribute[NAME], name) == 0) {
            return (Attribute){attribute[START], (size_t)(attribute[END] - attribute[START])};
        }
    }
    return (Attribute){0};
}

const char *attribute_string(const PartReader *reader, const char *name) {
    Attribute value = attribute_value(reader, name);
    return value.length ? g_string_chunk_insert_len(reader->package->strings, value.start,
                                                    (gssize)value.length)
                        : NULL;
}

void attribute_refuse(PartReader *reader, const char *name, const char *expected) {
    Attribute value = attribute_value(reader, name);
    if (!reader->failed) {
        error_set(reader->error, ERROR_INVALID, "line %d: <%s> needs %s for %s, and has '%.*s'",
                  reader->parser->input->line, reader->tag, expected, name,
                  (int)MIN(value.length, 100), value.start ? value.start : "");
    }
    reader->failed = true;
}

size_t attribute_numbers(const PartReader *reader, const char *name, double *numbers, size_t most) {
    Attribute value = attribute_value(reader, name);
    char text[1024];
    if (value.length == 0 || value.length >= sizeof text) {
        return value.length ? SIZE_MAX : 0;
    }
    memcpy(text, value.start, value.length);
    text[value.length] = '\0';
    char *at = g_strdelimit(text, ",", '.');
    size_t count = 0;
    for (char *end = NULL; count < most && *at; at = end, count++) {
        numbers[count] = g_ascii_strtod(at, &end);
        if (end == at || !(fabs(numbers[count]) < LIMIT_MAGNITUDE)) {
            break;
        }
    }
    return at[strspn(at, " ")] ? SIZE_MAX : count;
}

float attribute_number(PartReader *reader, const char *name) {
    double number = 0;
    if (attribute_numbers(reader, name, &number, 1) != 1) {
        attribute_refuse(reader, name, "a number");
        return 0;
    }
    return (float)number;
}

uint32_t attribute_index_or(PartReader *reader, const char *name, uint32_t fallback) {
    Attribute value = attribute_value(reader, name);
    uint64_t index = 0;
    for (size_t i = 0; i < value.length && index < NO_INDEX; i++) {
        int digit = g_ascii_digit_value(value.start[i]);
        index = digit >= 0              ? index * 10 + (unsigned)digit
                : value.start[i] == ' ' ? index
                                        : NO_INDEX;
    }
    if (index >= NO_INDEX) {
        attribute_refuse(reader, name, "an index");
    }
    return value.length ? (uint32_t)index : fallback;
}

uint32_t attribute_index(PartReader *reader, const char *name) {
    uint32_t index = attribute_index_or(reader, name, NO_INDEX);
    if (index == NO_INDEX) {
        attribute_refuse(reader, name, "an index");
    }
    return index;
}

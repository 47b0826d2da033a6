#include "formats/reader/ply_header.h"

#include <stdint.h>

static const PlyType TYPES[] = {
    {"char", "int8", 1, true},           {"uchar", "uint8", 1},
    {"short", "int16", 2, true},         {"ushort", "uint16", 2},
    {"int", "int32", 4, true},           {"uint", "uint32", 4},
    {"float", "float32", 4, true, true}, {"double", "float64", 8, true, true},
};

static bool is_word(const char *word, const char *expected) {
    return g_ascii_strcasecmp(word, expected) == 0;
}

static bool read_type(const char *word, const PlyType **type, Error *error) {
    for (size_t i = 0; i < G_N_ELEMENTS(TYPES); i++) {
        if (is_word(word, TYPES[i].name) || is_word(word, TYPES[i].other_name)) {
            *type = &TYPES[i];
            return true;
        }
    }
    return fail(error, ERROR_INVALID, "PLY has no type '%s'", word);
}

static bool read_format(TextLines *lines, PlyHeader *header, Error *error) {
    static const char *const FORMATS[] = {"ascii", "binary_little_endian", "binary_big_endian"};
    const char *word = text_word(lines);
    for (size_t i = 0; i < G_N_ELEMENTS(FORMATS); i++) {
        if (is_word(word, FORMATS[i])) {
            header->format = (PlyFormat)i;
            return true;
        }
    }
    return fail(error, ERROR_INVALID, "PLY has no format '%s'", word);
}

static bool read_element(TextLines *lines, PlyHeader *header, Error *error) {
    const char *name = text_word(lines);
    guint64 count = 0;
    if (!g_ascii_string_to_unsigned(text_word(lines), 10, 0, UINT32_MAX, &count, NULL)) {
        return fail(error, ERROR_INVALID, "the element '%s' needs a count below 2^32", name);
    }
    list_push(&header->elements, (PlyElement){g_ascii_strdown(name, -1), count});
    return true;
}

static bool read_property(TextLines *lines, PlyHeader *header, Error *error) {
    if (header->elements.count == 0) {
        return fail(error, ERROR_INVALID, "a property comes before any element");
    }
    PlyProperty property = {0};
    const char *word = text_word(lines);
    if (is_word(word, "list")) {
        if (!read_type(text_word(lines), &property.length_type, error)) {
            return false;
        }
        word = text_word(lines);
    }
    if (!read_type(word, &property.type, error)) {
        return false;
    }
    property.name = g_ascii_strdown(text_word(lines), -1);
    list_push(&list_last(&header->elements)->properties, property);
    return true;
}

static bool read_statement(const char *keyword, TextLines *lines, PlyHeader *header, Error *error) {
    if (is_word(keyword, "format")) {
        return read_format(lines, header, error);
    }
    if (is_word(keyword, "element")) {
        return read_element(lines, header, error);
    }
    if (is_word(keyword, "property")) {
        return read_property(lines, header, error);
    }
    if (is_word(keyword, "comment") && is_word(text_word(lines), "TextureFile")) {
        g_free(header->texture);
        header->texture = text_name(lines->rest);
        header->texture_count++;
    }
    return true;
}

bool ply_header_read(TextLines *lines, PlyHeader *header, Error *error) {
    if (!text_next_line(lines) || !is_word(text_word(lines), "ply")) {
        return fail(error, ERROR_INVALID, "this is not PLY: it does not start with 'ply'");
    }
    while (text_next_line(lines)) {
        const char *keyword = text_word(lines);
        if (is_word(keyword, "end_header")) {
            return true;
        }
        if (lines->next < lines->end && !read_statement(keyword, lines, header, error)) {
            error_prefix(error, "line %zu", lines->number);
            return false;
        }
    }
    return fail(error, ERROR_INVALID, "the file is cut short: 'end_header' is missing");
}

void ply_header_clear(PlyHeader *header) {
    LIST_EACH (element, &header->elements) {
        LIST_EACH (property, &element->properties) {
            g_free(property->name);
        }
        list_free(&element->properties);
        g_free(element->name);
    }
    list_free(&header->elements);
    g_free(header->texture);
}

#include "cli/references.h"

#include <stdint.h>
#include <string.h>

#include "base/json_text.h"
#include "formats/format.h"
#include "formats/reader/gzip.h"
#include "formats/reader/text.h"

enum {
    LONGEST_REFERENCE = 1024,
    LONGEST_EXTENSION = 5,
    GLB_HEAD_BYTES = 20,
    PLY_HEAD_BYTES = 1 << 16
};

static const char *const SIDE_EXTENSIONS[] = {
    "mtl", "bin", "png",  "jpg", "jpeg", "jpe",  "webp", "tga",  "bmp", "gif", "tif", "tiff",
    "dds", "rgb", "rgba", "sgi", "int",  "inta", "bw",   "attr", "wav", "mp3", "ogg", NULL,
};

static void add_spelling(GHashTable *found, const char *raw) {
    g_hash_table_add(found, g_strdelimit(text_name(raw), "\\", '/'));
}

// As it stands, as in a URL, and as in XML.
static void add_reference(GHashTable *found, const char *raw) {
    g_autofree char *unescaped = g_uri_unescape_string(raw, NULL);
    g_autoptr(GString) plain = g_string_new(unescaped ? unescaped : raw);
    g_string_replace(plain, "&amp;", "&", 0);
    add_spelling(found, raw);
    add_spelling(found, plain->str);
}

static void add_uris(GHashTable *found, JsonText list) {
    for (JsonCursor entry = json_cursor(list); json_next(&entry);) {
        JsonText uri =
            json_is_object(entry.value) ? json_member(entry.value, "uri") : (JsonText){0};
        g_autofree char *text = uri.size < LONGEST_REFERENCE ? json_read_string(uri) : NULL;
        if (text && !g_str_has_prefix(text, "data:")) {
            add_reference(found, text);
        }
    }
}

// These may have any extension.
static bool search_gltf(GHashTable *found, JsonText json) {
    if (json.size >= GLB_HEAD_BYTES && memcmp(json.start, "glTF", 4) == 0) {
        uint32_t length = 0;
        memcpy(&length, json.start + 12, sizeof length);
        json = (JsonText){json.start + GLB_HEAD_BYTES,
                          MIN(GUINT32_FROM_LE(length), json.size - GLB_HEAD_BYTES)};
    }
    if (!json_check(&json, &(Error){0}) || !json_is_object(json)) {
        return false;
    }
    for (JsonCursor member = json_cursor(json); json_next(&member);) {
        if ((json_string_is(member.key, "buffers") || json_string_is(member.key, "images")) &&
            json_is_array(member.value)) {
            add_uris(found, member.value);
        }
    }
    return true;
}

static bool is_side_extension(const char *dot, size_t length, bool models_too) {
    g_autofree char *extension = g_ascii_strdown(dot, (gssize)length);
    return g_strv_contains(SIDE_EXTENSIONS, extension + 1) ||
           (models_too && (format_is_model(extension) || g_str_equal(extension, ".gz")));
}

static char *text_before(const char *text, size_t end) {
    size_t start = end;
    while (start > 0 && end - start < LONGEST_REFERENCE && (unsigned char)text[start - 1] >= ' ' &&
           !strchr("\"<>", text[start - 1])) {
        start--;
    }
    return g_strndup(text + start, end - start);
}

// Binary formats too hold names as plain text.
static void search_text(GHashTable *found, const char *text, size_t size, bool models_too) {
    for (size_t at = 0; at + 2 < size; at++) {
        // Nearly every dot is in a number.
        if (text[at] != '.' || !g_ascii_isalpha(text[at + 1])) {
            continue;
        }
        size_t end = at + 1;
        while (end < size && g_ascii_isalnum(text[end])) {
            end++;
        }
        if (end - at <= LONGEST_EXTENSION && is_side_extension(text + at, end - at, models_too)) {
            g_autofree char *reference = text_before(text, end);
            add_reference(found, reference);
        }
    }
}

// A material library too may have any extension.
static void search_obj(GHashTable *found, const char *text, size_t size) {
    static const char KEYWORD[] = "mtllib";
    const char *end = text + size;
    for (const char *at = text; (at = memmem(at, (size_t)(end - at), KEYWORD, strlen(KEYWORD)));) {
        at += strlen(KEYWORD);
        g_autofree char *line = g_strndup(at, MIN(LONGEST_REFERENCE, (size_t)(end - at)));
        line[strcspn(line, "\r\n")] = '\0';
        add_reference(found, g_strstrip(line));
    }
}

// A file of no known kind may be such a library.
static bool names_files(const char *name) {
    static const char *const WHOLE[] = {"stl", "xyz", "3mf", "zip", "diorama", NULL};
    const char *dot = strrchr(name, '.');
    return format_of(name) ? !g_strv_contains(WHOLE, format_of(name))
                           : !dot || g_ascii_strcasecmp(dot, ".mtl") == 0 ||
                                 !is_side_extension(dot, strlen(dot), false);
}

GHashTable *references_in(const char *name, GBytes *file) {
    GHashTable *found = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GBytes) plain = names_files(name) ? gzip_unpack(file, &(Error){0}) : NULL;
    g_autoptr(GBytes) decoded = plain ? text_decode(plain) : NULL;
    size_t size = 0;
    const char *text = decoded ? g_bytes_get_data(decoded, &size) : NULL;
    const char *format = format_of(name) ? format_of(name) : "";
    if (text && !(g_str_has_prefix(format, "gl") && search_gltf(found, (JsonText){text, size}))) {
        search_text(found, text, g_str_equal(format, "ply") ? MIN(size, PLY_HEAD_BYTES) : size,
                    format_names_models(name));
    }
    if (text && g_str_equal(format, "obj")) {
        search_obj(found, text, size);
    }
    return found;
}

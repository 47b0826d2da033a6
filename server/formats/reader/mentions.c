#include "formats/reader/mentions.h"

#include <string.h>

#include "formats/format.h"
#include "formats/reader/gzip.h"
#include "formats/reader/source.h"
#include "formats/reader/text.h"

// A file name has 255 bytes, and each may be percent-encoded.
enum { LONGEST_NAME = 3 * 255 };

typedef struct {
    const char *base; // folded
    size_t length;
    LIST(size_t) parts; // the files that it names
    size_t last_namer;  // one more than that file's index; 0 if none names it
    bool is_reached;
} Entry;

static bool is_in_name(char c) {
    return g_ascii_isalnum(c) || c == '_' || c == '-' || c == '.';
}

// The characters up to `end` that could be part of a base name, for the caller to free.
static char *name_before(const char *text, size_t end) {
    size_t start = end;
    while (start > 0 && end - start < LONGEST_NAME && (unsigned char)text[start - 1] >= ' ' &&
           !strchr("/\\\"", text[start - 1])) {
        start--;
    }
    return g_strndup(text + start, end - start);
}

static void note_mention(Entry *entries, size_t count, size_t whole, const char *raw) {
    g_autofree char *name = text_name(raw);
    g_autofree char *folded = source_fold(name);
    size_t length = strlen(folded);
    for (size_t i = 0; i < count; i++) {
        Entry *entry = &entries[i];
        if (entry->last_namer == whole + 1 || entry->length > length) {
            continue;
        }
        const char *tail = folded + length - entry->length;
        if (strcmp(tail, entry->base) == 0 && (tail == folded || !is_in_name(tail[-1])) &&
            strcmp(entry->base, entries[whole].base) != 0) {
            entry->last_namer = whole + 1;
            list_push(&entries[whole].parts, i);
        }
    }
}

static void find_parts(Entry *entries, size_t count, size_t whole, GBytes *file) {
    Error error; // damage is for the format's reader to report
    g_autoptr(GBytes) plain = gzip_unpack(file, &error);
    g_autoptr(GBytes) decoded = plain ? text_decode(plain) : NULL;
    size_t size = 0;
    const char *text = decoded ? g_bytes_get_data(decoded, &size) : "";
    for (size_t at = 0; at + 2 < size; at++) {
        // Nearly every dot is in a number.
        if (text[at] != '.' || !g_ascii_isalpha(text[at + 1]) || !g_ascii_isalpha(text[at + 2])) {
            continue;
        }
        while (at < size && is_in_name(text[at])) {
            at++;
        }
        g_autofree char *name = name_before(text, at);
        g_autofree char *unescaped = g_uri_unescape_string(name, NULL);
        if (format_of(name)) {
            note_mention(entries, count, whole, name);
            note_mention(entries, count, whole, unescaped ? unescaped : name);
        }
    }
}

static void reach_parts(Entry *entries, size_t whole) {
    LIST_EACH (part, &entries[whole].parts) {
        if (!entries[*part].is_reached) {
            entries[*part].is_reached = true;
            reach_parts(entries, *part);
        }
    }
}

void mentions_keep_wholes(GPtrArray *files) {
    size_t count = files->len;
    g_autofree Entry *entries = g_new0(Entry, count);
    for (size_t i = 0; i < count; i++) {
        const char *base = strrchr(((const SourceFile *)files->pdata[i])->folded, '/') + 1;
        entries[i] = (Entry){base, strlen(base)};
    }
    for (size_t i = 0; count > 1 && i < count; i++) {
        const SourceFile *file = files->pdata[i];
        if (format_names_models(file->name)) {
            find_parts(entries, count, i, file->bytes);
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (!entries[i].last_namer) {
            reach_parts(entries, i);
        }
    }
    for (size_t i = count; i-- > 0;) {
        if (entries[i].is_reached) {
            g_ptr_array_remove_index(files, (guint)i);
        }
        list_free(&entries[i].parts);
    }
}

#include "formats/reader/mentions.h"

#include <string.h>

#include "formats/format.h"
#include "formats/reader/gzip.h"
#include "formats/reader/source.h"

typedef struct {
    const char *base;
    size_t length, dot; // where its last extension starts
    LIST(size_t) parts; // the files that it names
    size_t last_namer;  // one more than that file's index; 0 if none names it
    bool is_reached;
} Entry;

static bool is_in_name(char c) {
    return g_ascii_isalnum(c) || c == '_' || c == '-' || c == '.';
}

static bool is_named_at(const Entry *entry, const char *text, size_t size, size_t dot) {
    if (dot < entry->dot || size - dot < entry->length - entry->dot) {
        return false;
    }
    size_t start = dot - entry->dot, end = start + entry->length;
    return g_ascii_strncasecmp(text + start, entry->base, entry->length) == 0 &&
           (start == 0 || !is_in_name(text[start - 1])) && (end == size || !is_in_name(text[end]));
}

static void find_parts(Entry *entries, size_t count, size_t whole, GBytes *file) {
    Error error; // damage is for the format's reader to report
    g_autoptr(GBytes) plain = gzip_unpack(file, &error);
    size_t size = 0;
    const char *text = plain ? g_bytes_get_data(plain, &size) : "";
    for (size_t at = 0; at + 2 < size; at++) {
        // Nearly every dot is in a number.
        if (text[at] != '.' || !g_ascii_isalpha(text[at + 1]) || !g_ascii_isalpha(text[at + 2])) {
            continue;
        }
        for (size_t i = 0; i < count; i++) {
            if (entries[i].last_namer != whole + 1 &&
                strcmp(entries[i].base, entries[whole].base) != 0 &&
                is_named_at(&entries[i], text, size, at)) {
                entries[i].last_namer = whole + 1;
                list_push(&entries[whole].parts, i);
            }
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
        const char *base = strrchr(((const SourceFile *)files->pdata[i])->path, '/') + 1;
        const char *dot = strrchr(base, '.');
        entries[i] = (Entry){base, strlen(base), dot ? (size_t)(dot - base) : 0};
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

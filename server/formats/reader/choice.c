#include "formats/reader/choice.h"

#include <string.h>

#include "formats/format.h"
#include "formats/reader/archive.h"
#include "formats/reader/mentions.h"

// Model libraries put a zip inside a zip; one that holds itself must end.
enum { MOST_NESTING = 3 };

typedef struct {
    Source *source;
    Model *model;
    const char *wanted;
    char *folder;         // that the choice is made within: "" or "ARCHIVE/"
    GHashTable *unpacked; // the set of those archives' names
} Search;

// A file in an archive answers to its path there too.
static bool answers_to(const Search *search, const SourceFile *file, const char *name) {
    size_t length = strlen(file->name), tail = strlen(name) + 1;
    if (tail >= length || !g_str_has_suffix(file->name, name) || file->name[length - tail] != '/') {
        return strcmp(file->name, name) == 0;
    }
    g_autofree char *archive = g_strndup(file->name, length - tail);
    return g_hash_table_contains(search->unpacked, archive);
}

static bool is_within(const Search *search, const SourceFile *file) {
    return g_str_has_prefix(file->name, search->folder);
}

static GPtrArray *candidates(const Search *search) {
    GPtrArray *found = g_ptr_array_new();
    LIST_EACH (file, &search->source->files) {
        if (search->wanted ? answers_to(search, file, search->wanted)
                           : is_within(search, file) && format_is_model(file->name)) {
            g_ptr_array_add(found, file);
        }
    }
    return found;
}

// A name that starts with one archive's has no need of the others.
static bool may_hold_model(const Search *search, const SourceFile *file) {
    if (!format_is_archive(file->name) || g_hash_table_contains(search->unpacked, file->name)) {
        return false;
    }
    if (!search->wanted) {
        g_autofree char *folder = g_strconcat(file->name, "/", NULL);
        return g_str_has_prefix(folder, search->folder);
    }
    bool names_archive = false;
    LIST_EACH (other, &search->source->files) {
        names_archive |= format_is_archive(other->name) &&
                         !g_hash_table_contains(search->unpacked, other->name) &&
                         g_str_has_prefix(search->wanted, other->name);
    }
    return !names_archive || g_str_has_prefix(search->wanted, file->name);
}

static bool unpack_one_level(Search *search, Error *error) {
    Source *source = search->source;
    g_autoptr(GArray) indices = g_array_new(false, false, sizeof(size_t));
    for (size_t i = 0; i < source->files.count; i++) {
        if (may_hold_model(search, &source->files.items[i])) {
            g_array_append_val(indices, i);
        }
    }
    for (size_t i = 0; i < indices->len; i++) {
        size_t index = g_array_index(indices, size_t, i);
        const char *name = source->files.items[index].name;
        g_hash_table_add(search->unpacked, (char *)name);
        if (!archive_unpack(source, index, search->model, error)) {
            error_prefix(error, "%s", name);
            return false;
        }
    }
    return true;
}

static char *quoted(const GPtrArray *names) {
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < names->len; i++) {
        g_string_append_printf(text, "%s'%s'", i > 0 ? ", " : "", (const char *)names->pdata[i]);
    }
    return g_string_free(text, false);
}

static bool fail_as_unreadable(const GPtrArray *names, Error *error) {
    for (size_t i = 0; i < names->len; i++) {
        if (format_needs_coin(names->pdata[i]) && !format_of(names->pdata[i])) {
            return fail(
                error, ERROR_UNSUPPORTED,
                "%s: this server was built without Coin, which reads Open Inventor and VRML",
                (const char *)names->pdata[i]);
        }
    }
    g_autofree char *formats = g_strjoinv(", .", (char **)IMPORT_FORMATS);
    g_autofree char *got = quoted(names);
    return fail(error, ERROR_UNSUPPORTED, "a model must be one of .%s; got %s", formats,
                names->len > 0 ? got : "an empty archive");
}

static bool fail_for_none(const Search *search, Error *error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    LIST_EACH (file, &search->source->files) {
        if (is_within(search, file) && !g_hash_table_contains(search->unpacked, file->name)) {
            g_ptr_array_add(names, (char *)file->name);
        }
    }
    if (!search->wanted) {
        return fail_as_unreadable(names, error);
    }
    g_autofree char *all = quoted(names);
    return fail_field(error, "main", "main is '%s', which is not among the files: %s",
                      search->wanted, all);
}

static bool choose_among(GPtrArray *found, Source *source, GPtrArray *choices, Error *error) {
    mentions_keep_wholes(found);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < found->len; i++) {
        g_ptr_array_add(names, (char *)((const SourceFile *)found->pdata[i])->name);
    }
    if (found->len > 1) {
        g_autofree char *all = quoted(names);
        g_ptr_array_extend(choices, names, NULL, NULL);
        return fail_field(error, "main", "there are several models; name one as main: %s", all);
    }
    if (!format_of(names->pdata[0])) {
        return fail_as_unreadable(names, error);
    }
    source->main = found->pdata[0];
    return true;
}

static bool search_files(Search *search, GPtrArray *choices, Error *error) {
    for (int level = 0;; level++) {
        g_autoptr(GPtrArray) found = candidates(search);
        const SourceFile *only = found->len == 1 ? found->pdata[0] : NULL;
        if (only && format_is_archive(only->name)) {
            g_free(search->folder);
            search->folder = g_strconcat(only->name, "/", NULL);
            search->wanted = NULL;
        } else if (found->len > 0) {
            return choose_among(found, search->source, choices, error);
        }
        if (level == MOST_NESTING) {
            return fail_for_none(search, error);
        }
        if (!unpack_one_level(search, error)) {
            return false;
        }
    }
}

bool choice_make(Source *source, const char *wanted, Model *model, GPtrArray *choices,
                 Error *error) {
    Search search = {source, model, wanted, g_strdup(""),
                     g_hash_table_new(g_str_hash, g_str_equal)};
    bool ok = search_files(&search, choices, error);
    g_free(search.folder);
    g_hash_table_unref(search.unpacked);
    return ok;
}

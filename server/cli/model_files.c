#include "cli/model_files.h"

#include <dirent.h>
#include <string.h>

#include "cli/files.h"
#include "cli/references.h"
#include "formats/format.h"
#include "formats/reader/text.h"

// A model may lie in a home folder.
enum { MOST_LISTED = 100000, MOST_NAMESAKES = 16, MOST_SHOWN = 8 };

typedef struct {
    ModelFiles *model;
    char *folder;       // absolute, with a final slash
    char *reach;        // the same, of the folder that all its files must be within
    GHashTable *taken;  // the set of their paths
    GPtrArray *listing; // of the paths below `folder`, nearest first; made when first needed
    GHashTable *by_base;
} Search;

void model_files_clear(ModelFiles *model) {
    LIST_EACH (file, &model->files) {
        g_free(file->path);
        g_free(file->name);
        g_bytes_unref(file->bytes);
    }
    list_free(&model->files);
    g_clear_pointer(&model->main, g_free);
}

static void search_clear(Search *search) {
    g_free(search->folder);
    g_free(search->reach);
    g_hash_table_unref(search->taken);
    g_clear_pointer(&search->by_base, g_hash_table_unref);
    g_clear_pointer(&search->listing, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

static const char *base_of(const char *path) {
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

// As the reader compares names.
static char *fold(const char *raw) {
    g_autofree char *name = text_name(raw), *caseless = g_utf8_casefold(name, -1);
    return g_utf8_normalize(caseless, -1, G_NORMALIZE_NFKD);
}

static void list_folder(Search *search, const char *folder, GPtrArray *folders) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        const struct dirent *entry = entries[i];
        if (entry->d_name[0] != '.') {
            char *path = g_build_filename(folder, entry->d_name, NULL);
            bool is_folder = entry->d_type == DT_DIR ||
                             (entry->d_type == DT_UNKNOWN && g_file_test(path, G_FILE_TEST_IS_DIR));
            g_ptr_array_add(is_folder ? folders : search->listing, path);
        }
        free(entries[i]);
    }
    free(entries);
}

static const GPtrArray *listing_of(Search *search) {
    if (!search->listing) {
        search->listing = g_ptr_array_new_with_free_func(g_free);
        g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
        g_ptr_array_add(folders, g_strdup(search->folder));
        // Model libraries put "source" and "textures" side by side.
        if (!g_str_equal(search->reach, search->folder)) {
            g_ptr_array_add(folders, g_strconcat(search->reach, "textures", NULL));
            g_ptr_array_add(folders, g_strconcat(search->reach, "Textures", NULL));
        }
        for (guint i = 0; i < folders->len && folders->len + search->listing->len < MOST_LISTED;
             i++) {
            list_folder(search, folders->pdata[i], folders);
        }
    }
    return search->listing;
}

// NULL if there are none.
static const GPtrArray *namesakes_of(Search *search, const char *folded_base) {
    if (!search->by_base) {
        search->by_base = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                (GDestroyNotify)g_ptr_array_unref);
        const GPtrArray *listing = listing_of(search);
        for (guint i = 0; i < listing->len; i++) {
            g_autofree char *base = fold(base_of(listing->pdata[i]));
            GPtrArray *paths = g_hash_table_lookup(search->by_base, base);
            if (!paths) {
                paths = g_ptr_array_new();
                g_hash_table_insert(search->by_base, g_steal_pointer(&base), paths);
            }
            g_ptr_array_add(paths, listing->pdata[i]);
        }
    }
    return g_hash_table_lookup(search->by_base, folded_base);
}

static char *name_of(const Search *search, const char *path) {
    g_autofree char *name = g_str_has_prefix(path, search->folder)
                                ? g_strdup(path + strlen(search->folder))
                                : g_strconcat("../", path + strlen(search->reach), NULL);
    return text_name(name);
}

static bool take(Search *search, const char *path, Error *error) {
    if (g_hash_table_contains(search->taken, path)) {
        return true;
    }
    GBytes *bytes = file_read(path, error);
    if (bytes) {
        list_push(&search->model->files, (ModelFile){g_strdup(path), name_of(search, path), bytes});
        g_hash_table_add(search->taken, list_last(&search->model->files)->path);
    }
    return bytes != NULL;
}

// A model comes from anywhere, and must not bring private files into a scene that others see.
static bool take_side_file(Search *search, const char *path) {
    const char *top = g_str_has_prefix(path, search->folder) ? search->folder : search->reach;
    return g_str_has_prefix(path, top) && !strstr(path + strlen(top) - 1, "/.") &&
           g_file_test(path, G_FILE_TEST_IS_REGULAR) && take(search, path, &(Error){0});
}

static bool take_by_path(Search *search, const char *folder, const char *reference) {
    for (const char *start = reference; start; start = strchr(start, ' ')) {
        start += strspn(start, " ");
        g_autofree char *path = g_canonicalize_filename(start, folder);
        if (take_side_file(search, path)) {
            return true;
        }
    }
    return false;
}

// Where the name starts is not known, so the longest that some file has is taken.
static void take_by_base_name(Search *search, const char *reference) {
    g_autofree char *base = fold(base_of(reference));
    const GPtrArray *paths = NULL;
    for (const char *start = base; *start && !paths; start++) {
        paths = namesakes_of(search, start);
    }
    for (guint i = 0; paths && i < MIN(paths->len, MOST_NAMESAKES); i++) {
        take_side_file(search, paths->pdata[i]);
    }
}

// What cannot be found is for the reader to report, since it knows whether that matters.
static void take_side_files(Search *search) {
    for (size_t i = 0; i < search->model->files.count; i++) {
        ModelFile file = search->model->files.items[i];
        g_autofree char *folder = g_path_get_dirname(file.path);
        g_autoptr(GHashTable) references = references_in(file.name, file.bytes);
        TABLE_EACH (reference, references) {
            if (!take_by_path(search, folder, reference)) {
                take_by_base_name(search, reference);
            }
        }
    }
}

static GPtrArray *listed_as(Search *search, bool (*is_wanted)(const char *name)) {
    GPtrArray *paths = g_ptr_array_new();
    const GPtrArray *listing = listing_of(search);
    for (guint i = 0; i < listing->len; i++) {
        if (is_wanted(base_of(listing->pdata[i]))) {
            g_ptr_array_add(paths, listing->pdata[i]);
        }
    }
    return paths;
}

// Only if one model can include others is it worth reading them all.
static bool check_choice(const Search *search, const GPtrArray *paths, Error *error) {
    g_autoptr(GString) names = g_string_new(NULL);
    bool may_be_parts = false;
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *name = name_of(search, paths->pdata[i]);
        if (i < MOST_SHOWN) {
            g_string_append_printf(names, "%s'%s'", i > 0 ? ", " : "", name);
        }
        may_be_parts |= format_names_models(name) || format_is_archive(name);
    }
    return paths->len == 1 || may_be_parts ||
           fail_field(error, "main", "there are %u models; name one with --main: %s%s", paths->len,
                      names->str, paths->len > MOST_SHOWN ? " and more" : "");
}

static bool take_from_folder(Search *search, const char *main, Error *error) {
    g_autofree char *named = main ? g_canonicalize_filename(main, search->folder) : NULL;
    if (named && g_str_has_prefix(named, search->folder) &&
        g_file_test(named, G_FILE_TEST_EXISTS)) {
        search->model->main = name_of(search, named);
        return take(search, named, error);
    }
    g_autoptr(GPtrArray) models = listed_as(search, format_is_model);
    g_autoptr(GPtrArray) zips = listed_as(search, format_is_archive);
    const GPtrArray *paths = models->len > 0 && !main ? models : zips;
    if (paths->len == 0) {
        return fail(error, ERROR_NOT_FOUND, "there is no %s in %s", main ? main : "model",
                    search->folder);
    }
    search->model->main = main ? text_name(main) : NULL;
    bool ok = check_choice(search, paths, error);
    for (guint i = 0; ok && i < paths->len; i++) {
        ok = take(search, paths->pdata[i], error);
    }
    return ok;
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(((const ModelFile *)a)->path, ((const ModelFile *)b)->path);
}

static char *as_folder(const char *path) {
    return g_build_filename(path, "/", NULL);
}

bool model_files_gather(ModelFiles *model, const char *path, const char *main, Error *error) {
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    g_autofree char *folder = g_path_get_dirname(whole), *above = g_path_get_dirname(folder);
    bool is_folder = g_file_test(whole, G_FILE_TEST_IS_DIR);
    g_auto(Search) search = {model, as_folder(is_folder ? whole : folder),
                             as_folder(is_folder ? whole : above),
                             g_hash_table_new(g_str_hash, g_str_equal)};
    if (!is_folder) {
        model->main = text_name(main ? main : base_of(whole));
    }
    if (!(is_folder ? take_from_folder(&search, main, error) : take(&search, whole, error))) {
        return false;
    }
    take_side_files(&search);
    qsort(model->files.items + 1, model->files.count - 1, sizeof(ModelFile), compare_paths);
    return true;
}

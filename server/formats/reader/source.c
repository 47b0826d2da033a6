#include "formats/reader/source.h"

#include <string.h>

static char *resolve(const char *name, const char *folder) {
    g_autofree char *slashed = g_strdelimit(g_utf8_make_valid(name, -1), "\\", '/');
    return g_canonicalize_filename(slashed, folder);
}

char *source_fold(const char *path) {
    g_autofree char *caseless = g_utf8_casefold(path, -1);
    return g_utf8_normalize(caseless, -1, G_NORMALIZE_NFKD);
}

void source_add(Source *source, const char *name, GBytes *bytes) {
    char *path = resolve(name, "/");
    list_push(&source->files, (SourceFile){g_strdup(name), bytes, path, source_fold(path)});
}

void source_clear(Source *source) {
    LIST_EACH (file, &source->files) {
        g_bytes_unref(file->bytes);
        g_free((char *)file->name);
        g_free(file->path);
        g_free(file->folded);
    }
    list_free(&source->files);
}

// How many whole components the paths end with in common; SIZE_MAX if they are the same.
static size_t agreement(const char *a, const char *b) {
    size_t components = 0, i = strlen(a), j = strlen(b);
    while (i > 0 && j > 0 && a[i - 1] == b[j - 1]) {
        components += a[i - 1] == '/';
        i--;
        j--;
    }
    return i == 0 && j == 0 ? SIZE_MAX : components;
}

const SourceFile *source_find(const Source *source, const SourceFile *from, const char *reference,
                              Model *model) {
    g_autofree char *folder = g_path_get_dirname(from->path);
    g_autofree char *path = resolve(reference, folder);
    g_autofree char *folded = source_fold(path);
    const SourceFile *best = NULL, *rival = NULL;
    size_t best_agreement = 0;
    for (size_t i = 0; i < source->files.count; i++) {
        const SourceFile *file = &source->files.items[i];
        if (strcmp(file->path, path) == 0) {
            return file;
        }
        size_t agreed = agreement(file->folded, folded);
        if (agreed > best_agreement) {
            best = file;
            best_agreement = agreed;
            rival = NULL;
        } else if (best && agreed == best_agreement) {
            rival = file;
        }
    }
    if (rival) {
        model_warn(model, "'%s' is ambiguous: it is taken as '%s', and could be '%s'", reference,
                   best->name, rival->name);
    }
    return best;
}

const char *source_add_image(const Source *source, const SourceFile *from, const char *reference,
                             Model *model) {
    const SourceFile *file = source_find(source, from, reference, model);
    if (!file) {
        model_warn(model, "the texture '%s' is not among the supplied files", reference);
        return NULL;
    }
    return model_add_image(model, file->bytes, file->name);
}

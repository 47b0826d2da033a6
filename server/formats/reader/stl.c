// STL, in text or binary.

#include <string.h>

#include "formats/reader/assimp_bridge.h"
#include "formats/reader/readers.h"
#include "formats/reader/text.h"

enum { COMMENT_SIZE = 80, HEADER_SIZE = 84, FACET_SIZE = 50 };

typedef struct {
    Model *model;
    GString *tidy;
    GPtrArray *names; // of the solids that have facets
} Stl;

static size_t declared_facets(const uint8_t *data) {
    uint32_t count = 0;
    memcpy(&count, data + COMMENT_SIZE, sizeof count);
    return GUINT32_FROM_LE(count);
}

// A binary file's comment may start with "solid" too, but its facet count has a zero byte. So
// may the name of a solid in text, which its first facet then follows.
static bool is_text(GBytes *text) {
    size_t size = g_bytes_get_size(text);
    const uint8_t *data = g_bytes_get_data(text, NULL);
    bool fits_binary =
        size >= HEADER_SIZE && size == HEADER_SIZE + declared_facets(data) * FACET_SIZE;
    return size > 0 && !fits_binary &&
           (!memchr(data, '\0', MIN(size, HEADER_SIZE)) ||
            memmem(data, MIN(size, 4 * (size_t)HEADER_SIZE), "outer loop", strlen("outer loop")));
}

static bool tidy_binary(Stl *stl, GBytes *file, Error *error) {
    size_t size = 0;
    const uint8_t *data = g_bytes_get_data(file, &size);
    if (size < HEADER_SIZE) {
        return fail(error, ERROR_INVALID, "the file is cut short within the STL header");
    }
    size_t count = declared_facets(data), present = (size - HEADER_SIZE) / FACET_SIZE;
    // A writer that streams its output cannot go back to fill in the count.
    count = count == 0 && (size - HEADER_SIZE) % FACET_SIZE == 0 ? present : count;
    if (present < count) {
        return fail(error, ERROR_INVALID,
                    "the file is cut short, or is not STL: it has %zu of %zu triangles", present,
                    count);
    }
    if (present > count) {
        model_warn(stl->model,
                   "the header counts %zu triangles; the %zu bytes after them are ignored", count,
                   size - HEADER_SIZE - count * FACET_SIZE);
    }
    bool has_colors = memmem(data, COMMENT_SIZE, "COLOR=", strlen("COLOR=")) != NULL;
    for (size_t i = 1; i <= count; i++) {
        has_colors |= data[HEADER_SIZE + i * FACET_SIZE - 1] >= 0x80;
    }
    if (has_colors) {
        model_warn(stl->model, "facet colours, which STL does not standardise, are left out");
    }
    g_string_append_len(stl->tidy, (const char *)data, (gssize)(HEADER_SIZE + count * FACET_SIZE));
    uint32_t stored_count = GUINT32_TO_LE((uint32_t)count);
    memcpy(stl->tidy->str + COMMENT_SIZE, &stored_count, sizeof stored_count);
    if (count > 0) {
        g_ptr_array_add(stl->names, NULL);
    }
    return true;
}

typedef struct {
    char *name;
    bool is_open, has_facets;
    size_t corners; // of the facet at hand
} Solid;

static bool tidy_vertex(Stl *stl, Solid *solid, TextLines *lines, Error *error) {
    if (!solid->has_facets) {
        g_string_append(stl->tidy, "solid part\n");
        g_ptr_array_add(stl->names, g_steal_pointer(&solid->name));
        solid->has_facets = solid->is_open = true;
    }
    g_string_append(stl->tidy, solid->corners++ == 0 ? "facet normal 0 0 0\nvertex" : "vertex");
    for (int axis = 0; axis < 3; axis++) {
        if (!text_copy_number(lines, stl->tidy)) {
            return fail(error, ERROR_INVALID, "a vertex needs three numbers");
        }
    }
    g_string_append_c(stl->tidy, '\n');
    return true;
}

static void close_solid(Stl *stl, Solid *solid) {
    if (solid->has_facets) {
        g_string_append(stl->tidy, "endsolid part\n");
    }
    g_free(solid->name);
    *solid = (Solid){0};
}

static bool tidy_line(Stl *stl, Solid *solid, TextLines *lines, Error *error) {
    for (const char *word = text_word(lines); *word; word = text_word(lines)) {
        bool opens = g_ascii_strcasecmp(word, "solid") == 0;
        bool closes = g_ascii_strcasecmp(word, "endsolid") == 0;
        if (g_ascii_strcasecmp(word, "vertex") == 0) {
            if (!tidy_vertex(stl, solid, lines, error)) {
                return false;
            }
        } else if (opens || closes || g_ascii_strcasecmp(word, "endfacet") == 0) {
            if (solid->corners != (opens || closes ? 0 : 3)) {
                return fail(error, ERROR_INVALID, "a facet needs three vertices and 'endfacet'");
            }
            solid->corners = 0;
        }
        if (opens || closes) {
            close_solid(stl, solid);
            *solid = (Solid){.name = text_name(lines->rest), .is_open = opens};
            break;
        }
    }
    return true;
}

static bool tidy_text(Stl *stl, GBytes *text, Error *error) {
    g_auto(TextLines) lines = text_lines(text);
    Solid solid = {0};
    bool ok = true;
    while (ok && text_next_line(&lines)) {
        ok = tidy_line(stl, &solid, &lines, error);
        model_report_progress(stl->model, ASSIMP_TIDY_SHARE * text_fraction(&lines));
    }
    g_free(solid.name);
    if (solid.is_open && lines.next == lines.end) {
        return fail(error, ERROR_INVALID, "the file is cut short: 'endsolid' is missing");
    }
    if (!ok) {
        error_prefix(error, "line %zu", lines.number);
    }
    return ok;
}

static void add_solids(const Stl *stl, AssimpScene *scene, const char *file_name) {
    g_autofree char *fallback = g_path_get_basename(file_name);
    for (size_t i = 0; i < MIN(scene->mNumMeshes, stl->names->len); i++) {
        g_auto(Shape) shape = {0};
        if (assimp_get_shape(scene->mMeshes[i], SHAPE_MESH, &shape)) {
            // Facet normals are often wrong, and would shade curved surfaces flat at best.
            g_clear_pointer(&shape.attributes[ATTRIBUTE_NORMALS], g_free);
            g_clear_pointer(&shape.attributes[ATTRIBUTE_COLORS], g_free);
            shape_weld(&shape);
            const char *name = stl->names->pdata[i];
            shape_add(&shape, stl->model, MODEL_TOP, name && *name ? name : fallback, NULL);
        }
    }
}

bool stl_read(const Source *source, Model *model, Error *error) {
    g_autoptr(GString) tidy = g_string_new(NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GBytes) text = text_decode(source->main->bytes);
    Stl stl = {model, tidy, names};
    if (!(is_text(text) ? tidy_text(&stl, text, error)
                        : tidy_binary(&stl, source->main->bytes, error))) {
        return false;
    }
    if (names->len == 0) {
        return fail(error, ERROR_INVALID, "the file holds no STL triangles");
    }
    g_autoptr(AssimpScene) scene = assimp_read(tidy->str, tidy->len, "stl", error);
    if (scene) {
        assimp_check_precision(scene, model);
        add_solids(&stl, scene, source->main->path);
    }
    return scene != NULL;
}

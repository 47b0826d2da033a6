// Wavefront OBJ.
//
// assimp skips indented and malformed lines, which shifts every later index, and cuts names at a
// space. So it gets checked geometry only, in numbered runs whose names and materials stay here.

#include <stdlib.h>
#include <string.h>

#include "base/limits.h"
#include "formats/reader/assimp_bridge.h"
#include "formats/reader/mtl.h"
#include "formats/reader/readers.h"
#include "formats/reader/text.h"

typedef enum { POSITIONS, UVS, NORMALS, POOL_COUNT } Pool;

// Consecutive elements that can be one shape. The names are interned.
typedef struct {
    const char *object, *material;
    ShapeKind kind;
    unsigned pools; // a bit for each that its corners index
} Run;

typedef struct {
    Model *model;
    MtlLibrary *materials;
    GStringChunk *names;
    unsigned broken_pools;        // a bit for each whose indices are known to pass its end
    GString *vertices, *elements; // what assimp will read
    size_t counts[POOL_COUNT], colored_count;
    size_t highest[POOL_COUNT], highest_line[POOL_COUNT]; // an index may precede its vertex
    const char *object, *material;
    LIST(Run) runs;
} Obj;

static const char *const POOL_KEYWORDS[POOL_COUNT] = {"v", "vt", "vn"};

static bool tidy_vertex(Obj *obj, Pool pool, TextLines *lines, Error *error) {
    text_drop_comment(lines);
    const char *start = lines->rest;
    size_t count = 0, ends[8];
    g_string_append(obj->vertices, POOL_KEYWORDS[pool]);
    while (count < G_N_ELEMENTS(ends) && text_copy_number(lines, obj->vertices)) {
        ends[count++] = obj->vertices->len;
    }
    size_t needed = pool == UVS ? 1 : 3;
    if (count < needed || *lines->rest) {
        return fail(error, ERROR_INVALID, "'%s' needs %zu numbers, and has '%s'",
                    POOL_KEYWORDS[pool], pool == UVS ? 2 : needed, start);
    }
    bool has_color = pool == POSITIONS && count >= 6;
    size_t kept = has_color ? 6 : MIN(count, pool == UVS ? 2U : 3U);
    g_string_truncate(obj->vertices, ends[kept - 1]);
    g_string_append(obj->vertices, kept == 1 ? " 0\n" : "\n");
    obj->counts[pool]++;
    obj->colored_count += has_color;
    return true;
}

// Reads "v", "v/vt", "v//vn" or "v/vt/vn" as indices from 1, with 0 for those left out.
static bool read_corner(const Obj *obj, const char *word, size_t indices[POOL_COUNT]) {
    const char *at = word;
    for (Pool pool = 0; pool < POOL_COUNT; pool++) {
        char *end = NULL;
        long index = strtol(at, &end, 10);
        if (index < -(long)obj->counts[pool] || (index == 0 && pool == POSITIONS)) {
            return false;
        }
        indices[pool] = (size_t)(index < 0 ? (long)obj->counts[pool] + 1 + index : index);
        at = end + (*end == '/');
    }
    return *at == '\0';
}

static void append_index(GString *out, size_t index) {
    if (index >= 10) {
        append_index(out, index / 10);
    }
    g_string_append_c(out, (char)('0' + index % 10));
}

typedef struct {
    size_t indices[POOL_COUNT];
} Corner;

typedef LIST(Corner) Corners;

static void append_corner(Obj *obj, const Corner *corner, unsigned pools, size_t line) {
    for (Pool pool = 0; pools >> pool; pool++) {
        g_string_append_c(obj->elements, pool == POSITIONS ? ' ' : '/');
        if (pools & 1U << pool) {
            append_index(obj->elements, corner->indices[pool]);
            if (corner->indices[pool] > obj->highest[pool]) {
                obj->highest[pool] = corner->indices[pool];
                obj->highest_line[pool] = line;
            }
        }
    }
}

static void continue_run(Obj *obj, ShapeKind kind, unsigned pools) {
    const Run *last = obj->runs.count ? list_last(&obj->runs) : NULL;
    if (!last || last->object != obj->object || last->material != obj->material ||
        last->kind != kind || last->pools != pools) {
        g_string_append_printf(obj->elements, "g %zu\n", obj->runs.count);
        list_push(&obj->runs, (Run){obj->object, obj->material, kind, pools});
    }
}

static bool tidy_element(Obj *obj, ShapeKind kind, TextLines *lines, Corners *corners,
                         Error *error) {
    static const char KEYWORDS[] = {[SHAPE_POINTS] = 'p', [SHAPE_LINES] = 'l', [SHAPE_MESH] = 'f'};
    text_drop_comment(lines);
    unsigned pools = kind == SHAPE_MESH ? (1U << POOL_COUNT) - 1 : 1U << POSITIONS;
    pools &= ~obj->broken_pools;
    corners->count = 0;
    for (const char *word = text_word(lines); *word; word = text_word(lines)) {
        Corner corner;
        if (!read_corner(obj, word, corner.indices)) {
            return fail(error, ERROR_INVALID, "'%s' is not the index of a vertex", word);
        }
        // Exporters leave indices of UVs and normals in files that they have stripped of them.
        for (Pool pool = UVS; pool < POOL_COUNT; pool++) {
            pools &= corner.indices[pool] && obj->counts[pool] ? ~0U : ~(1U << pool);
        }
        list_push(corners, corner);
    }
    if (corners->count < kind) {
        if (lines->next == lines->end) {
            return fail(error, ERROR_INVALID, "the file is cut short within an element");
        }
        model_warn(obj->model, "elements with too few vertices are left out");
        return true;
    }
    continue_run(obj, kind, pools);
    g_string_append_c(obj->elements, KEYWORDS[kind]);
    LIST_EACH (corner, corners) {
        append_corner(obj, corner, pools, lines->number);
    }
    g_string_append_c(obj->elements, '\n');
    return true;
}

static const char *intern(Obj *obj, const char *raw) {
    g_autofree char *name = text_name(raw);
    return *name ? g_string_chunk_insert_const(obj->names, name) : NULL;
}

static bool tidy_statement(Obj *obj, TextLines *lines, Corners *corners, Error *error) {
    static const char *const IGNORED[] = {"s", "vp", "mg", "usemap", "maplib", "lod", NULL};
    text_join_continuations(lines);
    char *keyword = text_word(lines);
    for (char *c = keyword; *c; c++) {
        *c = g_ascii_tolower(*c);
    }
    for (Pool pool = 0; pool < POOL_COUNT; pool++) {
        if (strcmp(keyword, POOL_KEYWORDS[pool]) == 0) {
            return tidy_vertex(obj, pool, lines, error);
        }
    }
    if (!strcmp(keyword, "f") || !strcmp(keyword, "l") || !strcmp(keyword, "p")) {
        ShapeKind kind = *keyword == 'f'   ? SHAPE_MESH
                         : *keyword == 'l' ? SHAPE_LINES
                                           : SHAPE_POINTS;
        return tidy_element(obj, kind, lines, corners, error);
    }
    if (!strcmp(keyword, "o") || !strcmp(keyword, "g")) {
        obj->object = *lines->rest ? intern(obj, lines->rest) : obj->object;
    } else if (!strcmp(keyword, "usemtl")) {
        obj->material = intern(obj, lines->rest);
    } else if (!strcmp(keyword, "mtllib")) {
        mtl_load(obj->materials, lines->rest);
    } else if (g_ascii_isalpha(*keyword) && !g_strv_contains(IGNORED, keyword)) {
        model_warn(obj->model, "'%.32s' statements are ignored", keyword);
    }
    return true;
}

// A file of bare vertices is a point cloud.
static void make_point_cloud(Obj *obj) {
    continue_run(obj, SHAPE_POINTS, 1U << POSITIONS);
    for (size_t index = 1; index <= obj->counts[POSITIONS]; index++) {
        g_string_append_printf(obj->elements, "p %zu\n", index);
    }
}

static char *describe_overrun(const Obj *obj, Pool pool) {
    return g_strdup_printf("line %zu: the index %zu is out of range; the file has %zu '%s' lines",
                           obj->highest_line[pool], obj->highest[pool], obj->counts[pool],
                           POOL_KEYWORDS[pool]);
}

// trimesh numbers UVs and normals as if every object had them. Those indices that happen to be in
// range are wrong too.
static unsigned find_broken_pools(const Obj *obj) {
    unsigned broken = 0;
    for (Pool pool = UVS; pool < POOL_COUNT; pool++) {
        if (obj->highest[pool] > obj->counts[pool]) {
            g_autofree char *fault = describe_overrun(obj, pool);
            model_warn(obj->model, "%s, so its %s are left out", fault,
                       pool == UVS ? "UVs" : "normals");
            broken |= 1U << pool;
        }
    }
    return broken;
}

static bool tidy_file(Obj *obj, GBytes *file, Error *error) {
    g_autoptr(GBytes) text = text_decode(file);
    g_auto(TextLines) lines = text_lines(text);
    Corners corners = {0};
    bool ok = true;
    while (ok && text_next_line(&lines)) {
        ok = tidy_statement(obj, &lines, &corners, error);
        model_report_progress(obj->model, ASSIMP_TIDY_SHARE * text_fraction(&lines));
    }
    list_free(&corners);
    if (!ok) {
        error_prefix(error, "line %zu", lines.number);
        return false;
    }
    if (obj->highest[POSITIONS] > obj->counts[POSITIONS]) {
        g_autofree char *fault = describe_overrun(obj, POSITIONS);
        return fail(error, ERROR_INVALID, "%s", fault);
    }
    if (obj->runs.count == 0) {
        make_point_cloud(obj);
    }
    return obj->counts[POSITIONS] > 0 ||
           fail(error, ERROR_INVALID, "the file holds no OBJ vertices");
}

static void add_run(const Obj *obj, const Run *run, const struct aiMesh *mesh, size_t parent,
                    const char *name) {
    g_auto(Shape) shape = {0};
    if (!assimp_get_shape(mesh, run->kind, &shape)) {
        return;
    }
    if (obj->colored_count > 0 && obj->colored_count < obj->counts[POSITIONS]) {
        model_warn(obj->model, "vertex colours are left out, since only some vertices have one");
        g_clear_pointer(&shape.attributes[ATTRIBUTE_COLORS], g_free);
    }
    if (!(run->pools & 1U << UVS)) {
        g_clear_pointer(&shape.attributes[ATTRIBUTE_UVS], g_free);
    }
    if (run->kind != SHAPE_POINTS) {
        shape_weld(&shape);
    }
    g_autoptr(GString) fields = g_string_new(NULL);
    if (run->material) {
        mtl_put_fields(obj->materials, run->material, run->pools & 1U << UVS, fields);
    }
    shape_add(&shape, obj->model, parent, name, fields);
}

// An object of several runs is a group of shapes, and any other is just its shape.
static void add_runs(const Obj *obj, AssimpScene *scene, const char *file_name) {
    g_autofree char *fallback = g_path_get_basename(file_name);
    const Run *runs = obj->runs.items;
    size_t parent = MODEL_TOP, count = obj->runs.count;
    for (size_t i = 0; i < count; i++) {
        const char *object = runs[i].object;
        if (i == 0 || runs[i - 1].object != object) {
            bool is_group = object && i + 1 < count && runs[i + 1].object == object;
            parent = is_group ? model_add(obj->model, "group", MODEL_TOP, object, NULL) : MODEL_TOP;
        }
        add_run(obj, &runs[i], scene->mMeshes[i], parent, object ? object : fallback);
    }
}

static bool convert(Obj *obj, const char *file_name, Error *error) {
    g_string_append_len(obj->vertices, obj->elements->str, (gssize)obj->elements->len);
    g_autoptr(AssimpScene) scene =
        assimp_read(obj->vertices->str, obj->vertices->len, "obj", error);
    if (!scene) {
        return false;
    }
    if (scene->mNumMeshes != obj->runs.count) {
        return fail(error, ERROR_INTERNAL, "assimp made %u meshes of %zu groups", scene->mNumMeshes,
                    obj->runs.count);
    }
    assimp_check_precision(scene, obj->model);
    add_runs(obj, scene, file_name);
    return true;
}

// Adds nothing if it finds broken pools, and leaves them in `broken` for another try.
static bool read_without(unsigned *broken, const Source *source, Model *model, Error *error) {
    g_autoptr(MtlLibrary) materials = mtl_new(source, model);
    g_autoptr(GStringChunk) names = g_string_chunk_new(KIB);
    // assimp refuses a file of under 16 bytes.
    g_autoptr(GString) vertices = g_string_new("# vertices, then elements\n");
    g_autoptr(GString) elements = g_string_new(NULL);
    Obj obj = {model, materials, names, *broken, vertices, elements};
    bool ok = tidy_file(&obj, source->main->bytes, error);
    *broken = ok ? find_broken_pools(&obj) : 0;
    ok = ok && (*broken || convert(&obj, source->main->path, error));
    list_free(&obj.runs);
    return ok;
}

bool obj_read(const Source *source, Model *model, Error *error) {
    unsigned broken = 0;
    return read_without(&broken, source, model, error) &&
           (!broken || read_without(&broken, source, model, error));
}

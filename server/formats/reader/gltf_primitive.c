// Turns a mesh's primitives into shapes.

#include <string.h>

#include "base/json_writer.h"
#include "formats/reader/gltf.h"
#include "image/color.h"

typedef enum {
    POINTS,
    LINES,
    LINE_LOOP,
    LINE_STRIP,
    TRIANGLES,
    TRIANGLE_STRIP,
    TRIANGLE_FAN,
} Mode;

// How many points, segments or triangles a run of `length` vertices makes.
static size_t element_count(Mode mode, size_t length) {
    switch (mode) {
    case POINTS:
        return length;
    case LINES:
        return length / 2;
    case LINE_LOOP:
        return length < 2 ? 0 : length;
    case LINE_STRIP:
        return length < 2 ? 0 : length - 1;
    case TRIANGLES:
        return length / 3;
    default:
        return length < 3 ? 0 : length - 2;
    }
}

// Where in the run a corner of a loop's, strip's or fan's element is.
static size_t place_in_run(Mode mode, size_t length, size_t element, size_t corner) {
    if (mode == TRIANGLE_FAN) {
        return corner == 2 ? 0 : element + 1 + corner;
    }
    if (mode == TRIANGLE_STRIP && element % 2 == 1 && corner > 0) {
        return element + 3 - corner;
    }
    return (element + corner) % length;
}

// Leaves whole elements that stand alone. False if there are none.
static bool separate_elements(Model *model, Shape *shape, Mode mode) {
    size_t length = shape->indices ? shape->index_count : shape->vertex_count;
    size_t count = element_count(mode, length) * shape->kind;
    bool is_separate = mode == POINTS || mode == LINES || mode == TRIANGLES;
    if (count > 0 && count < length) {
        model_warn(model, "vertices that make no whole segment or triangle are left out");
    }
    if (!is_separate || (!shape->indices && count < length)) {
        g_autofree uint32_t *run = shape->indices;
        shape->indices = g_new(uint32_t, count);
        for (size_t i = 0; i < count; i++) {
            size_t place =
                is_separate ? i : place_in_run(mode, length, i / shape->kind, i % shape->kind);
            shape->indices[i] = run ? run[place] : (uint32_t)place;
        }
    }
    shape->index_count = shape->indices ? count : 0;
    return count > 0;
}

// Narrows the window to the vertices in use: primitives often share one large accessor.
static bool narrow_to_indices(Part owner, Window *window, Shape *shape) {
    uint32_t lowest = UINT32_MAX, highest = 0;
    for (size_t i = 0; i < shape->index_count; i++) {
        lowest = MIN(lowest, shape->indices[i]);
        highest = MAX(highest, shape->indices[i]);
    }
    if (highest >= window->total) {
        return part_fail(owner, "the index %u is out of range for %zu vertices", highest,
                         window->total);
    }
    for (size_t i = 0; i < shape->index_count; i++) {
        shape->indices[i] -= lowest;
    }
    window->first = lowest;
    window->count = (size_t)highest - lowest + 1;
    return true;
}

static bool read_geometry(Gltf *gltf, Part primitive, Window *window, Shape *shape) {
    size_t mode = part_size(primitive, "mode", TRIANGLES);
    if (mode > TRIANGLE_FAN) {
        return part_fail(primitive, "there is no primitive mode %zu", mode);
    }
    shape->kind = mode == POINTS ? SHAPE_POINTS : mode < TRIANGLES ? SHAPE_LINES : SHAPE_MESH;
    Part positions = part_follow(part_object(primitive, "attributes"), "POSITION", TABLE_ACCESSORS);
    Part indices = part_follow(primitive, "indices", TABLE_ACCESSORS);
    if (gltf_draco_decode(gltf, primitive, shape)) {
        // Draco keeps no strips.
        mode = shape->indices && shape->kind == SHAPE_MESH ? TRIANGLES : mode;
    } else if (indices.json) {
        Window all = gltf_accessor_window(indices);
        shape->indices = gltf_accessor_integers(gltf, indices, 1, all);
        shape->index_count = all.count;
        if (!shape->indices) {
            return false;
        }
    }
    *window = gltf_accessor_window(positions);
    if (!positions.json ||
        (shape->indices && !narrow_to_indices(indices.json ? indices : primitive, window, shape))) {
        return false;
    }
    shape->vertex_count = window->count;
    shape->attributes[ATTRIBUTE_POSITIONS] = gltf_accessor_floats(gltf, positions, 3, *window);
    return shape->attributes[ATTRIBUTE_POSITIONS] &&
           separate_elements(gltf->model, shape, (Mode)mode);
}

// NULL if they are all 1.
static float *alphas_of(const float *rgba, size_t count) {
    g_autofree float *alphas = g_new(float, count);
    bool any_shows = false;
    for (size_t i = 0; i < count; i++) {
        alphas[i] = rgba[i * 4 + 3];
        any_shows |= alphas[i] < 1;
    }
    return any_shows ? g_steal_pointer(&alphas) : NULL;
}

static void read_colors(Gltf *gltf, Part accessor, Window window, bool uses_alpha, Shape *shape) {
    size_t width = gltf_accessor_width(accessor) == 4 ? 4 : 3;
    float *colors = gltf_accessor_floats(gltf, accessor, width, window);
    if (colors && width == 4 && uses_alpha) {
        shape->attributes[ATTRIBUTE_OPACITIES] = alphas_of(colors, window.count);
    }
    for (size_t i = 0; colors && i < window.count; i++) {
        for (size_t channel = 0; channel < 3; channel++) {
            colors[i * 3 + channel] = (float)color_to_srgb(colors[i * width + channel]);
        }
    }
    shape->attributes[ATTRIBUTE_COLORS] = colors;
}

static void read_surface(Gltf *gltf, Part attributes, const GltfMaterial *material, Window window,
                         Shape *shape, GString *fields) {
    shape->attributes[ATTRIBUTE_NORMALS] =
        gltf_accessor_floats(gltf, part_follow(attributes, "NORMAL", TABLE_ACCESSORS), 3, window);
    fields_append(fields, material->surface);
    if (!shape->attributes[ATTRIBUTE_NORMALS]) {
        json_put_number(fields, "crease_angle", 0);
    }
}

static void read_uv_set(Gltf *gltf, Part attributes, const GltfMaterial *material, size_t set,
                        Window window, Shape *shape, GString *fields) {
    g_autofree char *key = g_strdup_printf("TEXCOORD_%zu", material->uv_sets[set].number);
    float **uvs = &shape->attributes[set == 0 ? ATTRIBUTE_UVS : ATTRIBUTE_UVS2];
    if (shape->kind == SHAPE_MESH) {
        *uvs = gltf_accessor_floats(gltf, part_follow(attributes, key, TABLE_ACCESSORS), 2, window);
    }
    if (*uvs) {
        fields_append(fields, material->uv_sets[set].textures);
    } else if (material->uv_sets[set].textures->len > 0) {
        model_warn(gltf->model, "textures are left out of points, lines, and meshes with no %s",
                   key);
    }
}

// Tangents are not missed, since they are derived when drawing.
static bool is_carried_over(const char *attribute, const GltfMaterial *material) {
    static const char UVS[] = "TEXCOORD_";
    if (g_str_has_prefix(attribute, UVS)) {
        size_t number = g_ascii_strtoull(attribute + strlen(UVS), NULL, 10);
        return number == material->uv_sets[0].number || number == material->uv_sets[1].number;
    }
    static const char *const OTHERS[] = {"POSITION", "NORMAL", "TANGENT", "COLOR_0", NULL};
    return g_strv_contains(OTHERS, attribute) || g_str_has_prefix(attribute, "JOINTS_") ||
           g_str_has_prefix(attribute, "WEIGHTS_");
}

static void read_appearance(Gltf *gltf, Part primitive, Window window, Shape *shape,
                            GString *fields) {
    Part attributes = part_object(primitive, "attributes");
    const GltfMaterial *material =
        gltf_material(gltf, part_follow(primitive, "material", TABLE_MATERIALS));
    read_colors(gltf, part_follow(attributes, "COLOR_0", TABLE_ACCESSORS), window,
                material->uses_alpha, shape);
    fields_append(fields, material->common);
    if (shape->kind == SHAPE_MESH) {
        read_surface(gltf, attributes, material, window, shape, fields);
    } else {
        fields_append(fields, material->stroke);
    }
    for (size_t set = 0; set < UV_SET_COUNT; set++) {
        read_uv_set(gltf, attributes, material, set, window, shape, fields);
    }
    for (Part item = part_first_member(attributes); item.json; item = part_next(item)) {
        if (!is_carried_over(item.json->string, material)) {
            model_warn(gltf->model, "the vertex attribute %s is left out", item.json->string);
        }
    }
}

void gltf_add_primitive(Gltf *gltf, Part primitive, const Pose *pose, size_t parent,
                        const char *name) {
    g_autoptr(GString) fields = g_string_new(NULL);
    Shape shape = {0};
    Window window;
    if (read_geometry(gltf, primitive, &window, &shape)) {
        read_appearance(gltf, primitive, window, &shape, fields);
        gltf_put_pose(gltf, primitive, pose, window, &shape, fields);
        shape_add(&shape, gltf->model, parent, name, fields);
    } else {
        model_warn(gltf->model, "primitives with nothing to draw are left out");
    }
    shape_clear(&shape);
}

// Turns EXT_mesh_gpu_instancing into an instances node.

#include "formats/reader/gltf_motion.h"
#include "image/color.h"

enum { TRANSLATION, ROTATION, SCALE, COLOR, ATTRIBUTES };

// The last is no part of the extension, but three.js writes and reads it.
static const char *const NAMES[] = {"TRANSLATION", "ROTATION", "SCALE", "_COLOR_0", NULL};

static float *compose_all(float *const values[ATTRIBUTES], size_t count) {
    float *matrices = g_new(float, (count * 16));
    for (size_t entry = 0; entry < count; entry++) {
        double rotation[4] = {0, 0, 0, 1}, columns[16];
        for (size_t i = 0; values[ROTATION] && i < 4; i++) {
            rotation[i] = values[ROTATION][entry * 4 + i];
        }
        Affine matrix = affine_compose(
            values[TRANSLATION] ? vec3_from_floats(values[TRANSLATION] + entry * 3) : VEC3(0, 0, 0),
            rotation, values[SCALE] ? vec3_from_floats(values[SCALE] + entry * 3) : VEC3(1, 1, 1));
        affine_to_columns(&matrix, columns);
        for (size_t i = 0; i < 16; i++) {
            matrices[entry * 16 + i] = (float)columns[i];
        }
    }
    return matrices;
}

static float *colors_in_srgb(const float *linear, size_t width, size_t count) {
    float *colors = g_new(float, (count * 3));
    for (size_t i = 0; i < count * 3; i++) {
        colors[i] = (float)color_to_srgb(lesser(1, greater(0, linear[i / 3 * width + i % 3])));
    }
    return colors;
}

// That of the first attribute, which the others must match.
static Window count_entries(Gltf *gltf, Part attributes) {
    Window window = {0};
    const cJSON *member = NULL;
    cJSON_ArrayForEach (member, attributes.json) {
        if (!g_strv_contains(NAMES, member->string)) {
            model_warn(gltf->model, "the attribute %s of instances is left out", member->string);
        }
        if (window.total == 0) {
            window = gltf_accessor_window(part_follow(attributes, member->string, TABLE_ACCESSORS));
        }
    }
    return window;
}

size_t gltf_add_instancing(Gltf *gltf, Part node, size_t group) {
    Part attributes = part_object(part_extension(node, "EXT_mesh_gpu_instancing"), "attributes");
    Window window = count_entries(gltf, attributes);
    if (window.count == 0) {
        return group;
    }
    Part colors = part_follow(attributes, NAMES[COLOR], TABLE_ACCESSORS);
    const size_t widths[ATTRIBUTES] = {3, 4, 3, gltf_accessor_width(colors) == 4 ? 4 : 3};
    float *values[ATTRIBUTES];
    for (size_t i = 0; i < ATTRIBUTES; i++) {
        values[i] = gltf_accessor_floats(gltf, part_follow(attributes, NAMES[i], TABLE_ACCESSORS),
                                         widths[i], window);
    }
    g_autoptr(GString) fields = g_string_new(NULL);
    size_t size = window.count * sizeof(float);
    if (part_ok(node)) {
        shape_put_array(gltf->model, fields, "matrices", "f32", compose_all(values, window.count),
                        size * 16);
    }
    if (values[COLOR]) {
        shape_put_array(gltf->model, fields, "colors", "f32",
                        colors_in_srgb(values[COLOR], widths[COLOR], window.count), size * 3);
    }
    for (size_t i = 0; i < ATTRIBUTES; i++) {
        g_free(values[i]);
    }
    return model_add(gltf->model, "instances", group, NULL, fields);
}

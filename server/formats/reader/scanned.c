#include "formats/reader/scanned.h"

#include "geometry/math3d.h"

static void scale_colors(float *colors, size_t count) {
    const float brightest_fraction = 2; // leaves room for rounding and overshoot
    bool are_bytes = false;
    for (size_t i = 0; i < count; i++) {
        are_bytes |= colors[i] > brightest_fraction;
    }
    for (size_t i = 0; are_bytes && i < count; i++) {
        colors[i] /= UINT8_MAX;
    }
}

// They write zeros where they have no normal; the server can do better.
static bool has_usable_normals(const Shape *shape) {
    const float *normals = shape->attributes[ATTRIBUTE_NORMALS];
    for (size_t i = 0; normals && i < shape->index_count; i++) {
        if (!(vec3_length(vec3_from_floats(normals + 3 * (size_t)shape->indices[i])) > 0)) {
            return false;
        }
    }
    return shape->kind == SHAPE_MESH;
}

void scanned_mend(Shape *shape) {
    if (shape->attributes[ATTRIBUTE_COLORS]) {
        scale_colors(shape->attributes[ATTRIBUTE_COLORS], 3 * shape->vertex_count);
    }
    if (!has_usable_normals(shape)) {
        g_clear_pointer(&shape->attributes[ATTRIBUTE_NORMALS], g_free);
    }
}

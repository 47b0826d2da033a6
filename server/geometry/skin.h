// A patch of triangles as the simplifier sees it.
//
// A point is the vertices at one position. A look is those of a point that differ only in their
// normals, so the edges between looks are the seams of UVs, colours and opacities.
#pragma once

#include "geometry/fans.h"
#include "geometry/patch.h"

typedef struct {
    const PackedMesh *patch; // borrowed
    VertexFormat format;
    size_t stride, point_count, look_count;
    uint32_t *point_of, *look_of; // each vertex
    Fans wedges;                  // the vertices of each look
} Skin;

// Every vertex of the patch must be in use.
Skin skin_new(const PackedMesh *patch, VertexFormat format);
void skin_clear(Skin *skin);

// Of a vertex among any that are laid out like the skin's. An `attribute` of 0 is the position, and
// colours and opacities are in full scales.
static inline Vec3 skin_read(const Skin *skin, const uint8_t *vertices, uint32_t vertex,
                             VertexFormat attribute) {
    const uint8_t *bytes =
        vertices + vertex * skin->stride + (attribute ? vertex_offset(skin->format, attribute) : 0);
    const float *floats = (const void *)bytes;
    return attribute == VERTEX_COLOR     ? vec3_scale(VEC3(bytes[0], bytes[1], bytes[2]), 1.0 / 255)
           : attribute == VERTEX_OPACITY ? VEC3(bytes[0] / 255.0, 0, 0)
           : attribute & (VERTEX_UV | VERTEX_UV2) ? VEC3(floats[0], floats[1], 0)
                                                  : vec3_from_floats(floats);
}

static inline Vec3 skin_position(const Skin *skin, uint32_t vertex) {
    return skin_read(skin, skin->patch->vertices, vertex, 0);
}

// Twice as long as the triangle's area.
static inline Vec3 skin_facing(const Skin *skin, const uint32_t vertices[3]) {
    Vec3 corner = skin_position(skin, vertices[0]);
    return vec3_cross(vec3_sub(skin_position(skin, vertices[1]), corner),
                      vec3_sub(skin_position(skin, vertices[2]), corner));
}

// For each of `numbers`, the corners whose vertices have it.
Fans skin_fans(const uint32_t *numbers, size_t limit, const uint32_t *corners, size_t count);

static inline uint32_t next_corner(uint32_t corner) {
    return corner % 3 == 2 ? corner - 2 : corner + 1;
}

static inline uint32_t previous_corner(uint32_t corner) {
    return corner % 3 == 0 ? corner + 2 : corner - 1;
}

// A mesh laid out for the GPU: interleaved vertices, and indices of the elements that exist.
#pragma once

#include "geometry/normals.h"

// A vertex is a position, then those of these that it has, in this order.
typedef enum {
    VERTEX_NORMAL = 1,   // three floats
    VERTEX_UV = 2,       // two floats
    VERTEX_UV2 = 4,      // two floats
    VERTEX_COLOR = 8,    // sRGB bytes, padded to four: the vertex's colour times its face's
    VERTEX_OPACITY = 16, // a byte in place of that padding, so only with a colour
    VERTEX_FORMAT_COUNT = 32,
} VertexFormat;

typedef struct {
    size_t vertex_count, index_count;
    uint8_t *vertices;
    uint32_t *indices;
} PackedMesh;

VertexFormat vertex_format_of(const Mesh *mesh);

static inline size_t vertex_size(VertexFormat format) {
    return 12 + (format & VERTEX_NORMAL ? 12 : 0) + (format & VERTEX_UV ? 8 : 0) +
           (format & VERTEX_UV2 ? 8 : 0) + (format & VERTEX_COLOR ? 4 : 0);
}

static inline size_t vertex_offset(VertexFormat format, VertexFormat attribute) {
    return vertex_size(format & (attribute - 1)) - (attribute == VERTEX_OPACITY);
}

// Triangles without normals get them from the crease angle.
PackedMesh *mesh_pack(const Mesh *mesh, double crease_degrees);
// Packs only the vertices that are used, in time that follows the elements. Triangles without
// normals need the `shading` of the mesh that they were taken from, and in `in_whole` their numbers
// there, unless those are the same. Otherwise both are NULL.
PackedMesh *mesh_pack_used(const Mesh *mesh, const ShadedMesh *shading, const uint32_t *in_whole);
void packed_mesh_free(PackedMesh *packed);

// Small packed meshes that hold just the vertices that they use: the stuff that detail.c works on.
#pragma once

#include "geometry/packed_mesh.h"

typedef struct {
    Topology topology;
    VertexFormat format;
} Layout;

static inline const float *patch_vertex(const PackedMesh *patch, size_t stride, size_t vertex) {
    return (const float *)(patch->vertices + vertex * stride);
}

// Those elements of `source`, in an order that suits a device's caches.
PackedMesh *patch_new(const PackedMesh *source, Layout layout, const uint32_t *indices,
                      size_t index_count);
// Adds `patch` to `joined`, which must have room.
void patch_append(PackedMesh *joined, const PackedMesh *patch, Layout layout);
// Makes equal vertices one.
void patch_weld(PackedMesh *patch, Layout layout);
Box patch_bounds(const PackedMesh *patch, Layout layout);

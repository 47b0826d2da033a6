#include "geometry/patch.h"

#include <meshoptimizer.h>
#include <string.h>

#include "geometry/numbering.h"

enum { VERTEX_CACHE_SIZE = 16 };

PackedMesh *patch_new(const PackedMesh *source, Layout layout, const uint32_t *indices,
                      size_t index_count) {
    g_auto(Numbering) used = {0};
    uint32_t *numbers = g_new(uint32_t, index_count);
    for (size_t i = 0; i < index_count; i++) {
        numbers[i] = numbering_add(&used, (Key){indices[i]});
    }
    size_t stride = vertex_size(layout.format), count = used.keys.count;
    uint8_t *vertices = g_malloc_n(count, stride);
    for (size_t i = 0; i < count; i++) {
        memcpy(vertices + i * stride, patch_vertex(source, stride, used.keys.items[i].a), stride);
    }
    if (layout.topology == TOPOLOGY_TRIANGLES) {
        meshopt_optimizeVertexCacheFifo(numbers, numbers, index_count, count, VERTEX_CACHE_SIZE);
        meshopt_optimizeVertexFetch(vertices, numbers, index_count, vertices, count, stride);
    }
    return g_memdup2(&(PackedMesh){count, index_count, vertices, numbers}, sizeof(PackedMesh));
}

void patch_append(PackedMesh *joined, const PackedMesh *patch, Layout layout) {
    size_t stride = vertex_size(layout.format);
    memcpy(joined->vertices + joined->vertex_count * stride, patch->vertices,
           patch->vertex_count * stride);
    for (size_t i = 0; i < patch->index_count; i++) {
        joined->indices[joined->index_count++] = patch->indices[i] + (uint32_t)joined->vertex_count;
    }
    joined->vertex_count += patch->vertex_count;
}

void patch_weld(PackedMesh *patch, Layout layout) {
    size_t stride = vertex_size(layout.format);
    g_autofree uint32_t *numbers = g_new(uint32_t, patch->vertex_count);
    size_t count = meshopt_generateVertexRemap(numbers, patch->indices, patch->index_count,
                                               patch->vertices, patch->vertex_count, stride);
    meshopt_remapIndexBuffer(patch->indices, patch->indices, patch->index_count, numbers);
    meshopt_remapVertexBuffer(patch->vertices, patch->vertices, patch->vertex_count, stride,
                              numbers);
    patch->vertex_count = count;
}

Box patch_bounds(const PackedMesh *patch, Layout layout) {
    size_t stride = vertex_size(layout.format);
    Box bounds = BOX_EMPTY;
    for (size_t i = 0; i < patch->vertex_count; i++) {
        box_add_point(&bounds, vec3_from_floats(patch_vertex(patch, stride, i)));
    }
    return bounds;
}

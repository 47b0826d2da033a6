#include "geometry/packed_mesh.h"

#include <string.h>

#include "geometry/normals.h"

VertexFormat vertex_format_of(const Mesh *mesh) {
    return (mesh->topology == TOPOLOGY_TRIANGLES ? VERTEX_NORMAL : 0) |
           (mesh->uvs ? VERTEX_UV : 0) | (mesh->colors ? VERTEX_COLOR : 0);
}

size_t vertex_size(VertexFormat format) {
    return 12 + (format & VERTEX_NORMAL ? 12 : 0) + (format & VERTEX_UV ? 8 : 0) +
           (format & VERTEX_COLOR ? 4 : 0);
}

size_t vertex_offset(VertexFormat format, VertexFormat attribute) {
    return vertex_size(format & (attribute - 1));
}

static void pack_vertex(uint8_t *into, const Mesh *mesh, size_t source, const float *normal) {
    into = mempcpy(into, mesh->positions + source * 3, 3 * sizeof(float));
    if (normal) {
        into = mempcpy(into, normal, 3 * sizeof(float));
    }
    if (mesh->uvs) {
        into = mempcpy(into, mesh->uvs + source * 2, 2 * sizeof(float));
    }
    if (mesh->colors) {
        memcpy(into, mesh->colors + source * 3, 3);
        into[3] = UINT8_MAX;
    }
}

PackedMesh *mesh_pack(const Mesh *mesh, double crease_degrees) {
    PackedMesh *packed = g_new0(PackedMesh, 1);
    packed->indices = g_new(uint32_t, mesh->element_count * mesh->topology);
    for (size_t element = 0; element < mesh->element_count; element++) {
        if (!mesh_element_exists(mesh, element)) {
            continue;
        }
        for (size_t corner = 0; corner < mesh->topology; corner++) {
            packed->indices[packed->index_count++] = mesh_vertex(mesh, element, corner);
        }
    }

    size_t size = vertex_size(vertex_format_of(mesh));
    if (mesh->topology == TOPOLOGY_TRIANGLES && !mesh->normals) {
        ShadedVertices shaded =
            normals_generate(mesh, packed->indices, packed->index_count, crease_degrees);
        packed->vertex_count = shaded.count;
        packed->vertices = g_malloc_n(shaded.count, size);
        for (size_t i = 0; i < shaded.count; i++) {
            pack_vertex(packed->vertices + i * size, mesh, shaded.items[i].source,
                        shaded.items[i].normal);
        }
        list_free(&shaded);
        return packed;
    }
    packed->vertex_count = mesh->vertex_count;
    packed->vertices = g_malloc_n(mesh->vertex_count, size);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        pack_vertex(packed->vertices + i * size, mesh, i,
                    mesh->normals ? mesh->normals + i * 3 : NULL);
    }
    return packed;
}

void packed_mesh_free(PackedMesh *packed) {
    if (packed) {
        g_free(packed->vertices);
        g_free(packed->indices);
        g_free(packed);
    }
}

#include "geometry/packed_mesh.h"

#include <string.h>

#include "geometry/numbering.h"
#include "image/color.h"

VertexFormat vertex_format_of(const Mesh *mesh) {
    return (mesh->topology == TOPOLOGY_TRIANGLES ? VERTEX_NORMAL : 0) |
           (mesh->uvs ? VERTEX_UV : 0) | (mesh->uvs2 ? VERTEX_UV2 : 0) |
           (mesh->colors || mesh->face_colors ? VERTEX_COLOR : 0) |
           (mesh->opacities ? VERTEX_COLOR | VERTEX_OPACITY : 0);
}

typedef struct {
    const Mesh *mesh;
    const ShadedMesh *shading; // if not NULL, vertices are numbered as its own are
    const uint32_t *in_whole;  // may be NULL
    double linear[256];        // of each sRGB byte, if there are two kinds of colour
} Packer;

static uint32_t vertex_at(const Packer *packer, size_t element, size_t corner) {
    if (!packer->shading) {
        return mesh_vertex(packer->mesh, element, corner);
    }
    size_t triangle = packer->in_whole ? packer->in_whole[element] : element;
    return packer->shading->corners[triangle * 3 + corner];
}

// Red is the lowest byte.
static uint32_t face_color_of(const Mesh *mesh, size_t element) {
    if (!mesh->face_colors) {
        return 0;
    }
    const uint8_t *rgb = mesh->face_colors + mesh_face(mesh, element) * 3;
    return rgb[0] | rgb[1] << 8 | rgb[2] << 16;
}

static uint8_t mix_channel(const Packer *packer, size_t at, uint8_t of_face) {
    const Mesh *mesh = packer->mesh;
    if (!mesh->colors || !mesh->face_colors) {
        return mesh->colors ? mesh->colors[at] : mesh->face_colors ? of_face : UINT8_MAX;
    }
    double product = packer->linear[mesh->colors[at]] * packer->linear[of_face];
    return (uint8_t)lround(color_to_srgb(product) * UINT8_MAX);
}

static void pack_vertex(uint8_t *into, const Packer *packer, size_t vertex, uint32_t face_color) {
    const Mesh *mesh = packer->mesh;
    const ShadedVertex *shaded = packer->shading ? &packer->shading->vertices.items[vertex] : NULL;
    size_t source = shaded ? shaded->source : vertex;
    into = mempcpy(into, mesh->positions + source * 3, 3 * sizeof(float));
    if (shaded || mesh->normals) {
        into =
            mempcpy(into, shaded ? shaded->normal : mesh->normals + source * 3, 3 * sizeof(float));
    }
    if (mesh->uvs) {
        into = mempcpy(into, mesh->uvs + source * 2, 2 * sizeof(float));
    }
    if (mesh->uvs2) {
        into = mempcpy(into, mesh->uvs2 + source * 2, 2 * sizeof(float));
    }
    if (mesh->colors || mesh->face_colors || mesh->opacities) {
        for (size_t i = 0; i < 3; i++) {
            into[i] = mix_channel(packer, source * 3 + i, (uint8_t)(face_color >> i * 8));
        }
        into[3] = mesh->opacities ? mesh->opacities[source] : UINT8_MAX;
    }
}

// With `used`, each pair of a vertex and a face colour is numbered there, and those are the
// indices.
static PackedMesh *pack_indices(const Packer *packer, Numbering *used) {
    const Mesh *mesh = packer->mesh;
    PackedMesh *packed = g_new0(PackedMesh, 1);
    packed->indices = g_new(uint32_t, mesh->element_count * mesh->topology);
    for (size_t element = 0; element < mesh->element_count; element++) {
        if (!mesh_element_exists(mesh, element)) {
            continue;
        }
        for (size_t corner = 0; corner < mesh->topology; corner++) {
            uint32_t vertex = vertex_at(packer, element, corner);
            packed->indices[packed->index_count++] =
                used ? numbering_add(used, (Key){vertex, face_color_of(mesh, element)}) : vertex;
        }
    }
    return packed;
}

static PackedMesh *pack_all(const Mesh *mesh, const ShadedMesh *shading) {
    const Packer packer = {mesh, shading};
    PackedMesh *packed = pack_indices(&packer, NULL);
    size_t size = vertex_size(vertex_format_of(mesh));
    packed->vertex_count = shading ? shading->vertices.count : mesh->vertex_count;
    packed->vertices = g_malloc_n(packed->vertex_count, size);
    for (size_t i = 0; i < packed->vertex_count; i++) {
        pack_vertex(packed->vertices + i * size, &packer, i, 0);
    }
    return packed;
}

PackedMesh *mesh_pack_used(const Mesh *mesh, const ShadedMesh *shading, const uint32_t *in_whole) {
    Packer packer = {mesh, shading, in_whole};
    for (int byte = 0; mesh->colors && mesh->face_colors && byte <= UINT8_MAX; byte++) {
        packer.linear[byte] = color_to_linear((double)byte / UINT8_MAX);
    }
    g_auto(Numbering) used = {0};
    PackedMesh *packed = pack_indices(&packer, &used);
    size_t size = vertex_size(vertex_format_of(mesh));
    packed->vertices = g_malloc_n(used.keys.count, size);
    LIST_EACH (key, &used.keys) {
        pack_vertex(packed->vertices + packed->vertex_count++ * size, &packer, key->a, key->b);
    }
    return packed;
}

PackedMesh *mesh_pack(const Mesh *mesh, double crease_degrees) {
    ShadedMesh generated = {0};
    const ShadedMesh *shading = NULL;
    if (mesh_lacks_normals(mesh)) {
        generated = normals_generate(mesh, crease_degrees);
        shading = &generated;
    }
    PackedMesh *packed =
        mesh->face_colors ? mesh_pack_used(mesh, shading, NULL) : pack_all(mesh, shading);
    shaded_mesh_clear(&generated);
    return packed;
}

void packed_mesh_free(PackedMesh *packed) {
    if (packed) {
        g_free(packed->vertices);
        g_free(packed->indices);
        g_free(packed);
    }
}

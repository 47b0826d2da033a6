// meshoptimizer holds a vertex still where more than two sets of attributes meet, which on a
// faceted mesh is everywhere. So it is given looks (see stray.h), and normals are chosen
// afterwards.
#include <meshoptimizer.h>
#include <string.h>

#include "geometry/coarsen.h"
#include "geometry/stray.h"

static size_t number_looks(const PackedMesh *patch, VertexFormat format, uint32_t *look_of) {
    size_t stride = vertex_size(format), after_normal = vertex_size(VERTEX_NORMAL);
    const struct meshopt_Stream streams[] = {
        {patch->vertices, vertex_size(0), stride},
        {patch->vertices + after_normal, stride - after_normal, stride}};
    return meshopt_generateVertexRemapMulti(look_of, patch->indices, patch->index_count,
                                            patch->vertex_count, streams,
                                            stride > after_normal ? 2 : 1);
}

// Of each look's vertices, the one whose normal is most like the triangle's.
static void choose_vertices(const PackedMesh *patch, size_t stride, const Fans *wedges,
                            const uint32_t looks[3], uint32_t vertices[3]) {
    Vec3 corners[3];
    for (int i = 0; i < 3; i++) {
        vertices[i] = wedges->places[wedges->starts[looks[i]]];
        corners[i] = vec3_from_floats(patch_vertex(patch, stride, vertices[i]));
    }
    Vec3 facing = vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0]));
    for (int i = 0; i < 3; i++) {
        double best = -INFINITY;
        FAN_EACH (vertex, wedges, looks[i]) {
            double likeness =
                vec3_dot(facing, vec3_from_floats(patch_vertex(patch, stride, *vertex) + 3));
            vertices[i] = likeness > best ? *vertex : vertices[i];
            best = greater(best, likeness);
        }
    }
}

Coarsened coarsen_triangles(const PackedMesh *patch, VertexFormat format, size_t triangles,
                            bool keep_border) {
    size_t stride = vertex_size(format), corners = patch->index_count, point = vertex_size(0);
    g_autofree uint32_t *look_of = g_new(uint32_t, patch->vertex_count);
    size_t look_count = number_looks(patch, format, look_of);
    g_autofree float *positions = g_malloc_n(look_count, point);
    for (size_t vertex = 0; vertex < patch->vertex_count; vertex++) {
        memcpy(positions + (size_t)look_of[vertex] * 3, patch_vertex(patch, stride, vertex), point);
    }
    g_autofree uint32_t *fine = g_new(uint32_t, corners), *coarse = g_new(uint32_t, corners);
    meshopt_remapIndexBuffer(fine, patch->indices, corners, look_of);

    float estimate = 0;
    size_t kept =
        meshopt_simplify(coarse, fine, corners, positions, look_count, point, triangles * 3, 1,
                         keep_border ? meshopt_SimplifyLockBorder : 0, &estimate);
    g_auto(Fans) wedges = fans_new(look_of, patch->vertex_count, look_count);
    uint32_t *vertices = g_new(uint32_t, kept);
    for (size_t first = 0; first < kept; first += 3) {
        choose_vertices(patch, stride, &wedges, coarse + first, vertices + first);
    }
    Stray stray = stray_measure(&(Simplification){patch,
                                                  format,
                                                  look_count,
                                                  &wedges,
                                                  {patch->indices, fine, corners},
                                                  {vertices, coarse, kept}});
    // Its own estimate is the one that notices a hole closing or a seam moving.
    double least = (double)estimate * meshopt_simplifyScale(positions, look_count, point);
    return (Coarsened){
        vertices, kept, {greater(stray.plain, least), greater(stray.textured, least)}};
}

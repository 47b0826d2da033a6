#include "geometry/normals.h"

#include <cglm/vec3.h>
#include <meshoptimizer.h>

// Each corner looks at this many of its neighbours each way, or the hub of a huge fan would take
// quadratic time.
enum { REACH = 64 };

typedef struct {
    vec3 normal; // of its triangle
    float angle; // at this corner, which weighs it
    uint32_t at; // in `corners`
} Corner;

// Numbers the distinct positions.
static uint32_t *weld(const Mesh *mesh, size_t *position_count) {
    g_autofree float *positions = g_new(float, mesh->vertex_count * 3);
    for (size_t i = 0; i < mesh->vertex_count * 3; i++) {
        positions[i] = mesh->positions[i] + 0.0F; // -0 is the same place as 0
    }
    uint32_t *numbers = g_new(uint32_t, mesh->vertex_count);
    *position_count = meshopt_generateVertexRemap(numbers, NULL, mesh->vertex_count, positions,
                                                  mesh->vertex_count, sizeof(vec3));
    return numbers;
}

static void describe_triangle(const Mesh *mesh, const uint32_t *vertices, Corner corners[3]) {
    Vec3 edges[3];
    for (int i = 0; i < 3; i++) {
        edges[i] = vec3_sub(vec3_from_floats(mesh->positions + (size_t)vertices[(i + 1) % 3] * 3),
                            vec3_from_floats(mesh->positions + (size_t)vertices[i] * 3));
        edges[i] = vec3_unit(edges[i]);
    }
    Vec3 normal = vec3_unit(vec3_cross(edges[0], edges[1]));
    for (int i = 0; i < 3; i++) {
        float cosine = (float)-vec3_dot(edges[i], edges[(i + 2) % 3]);
        corners[i] = (Corner){{(float)normal.x, (float)normal.y, (float)normal.z},
                              acosf(glm_clamp(cosine, -1, 1))};
    }
}

static void smooth(Corner *fan, size_t count, size_t own, float least_cosine, vec3 normal) {
    glm_vec3_zero(normal);
    for (size_t other = own > REACH ? own - REACH : 0; other < MIN(count, own + REACH); other++) {
        if (glm_vec3_dot(fan[own].normal, fan[other].normal) >= least_cosine) {
            glm_vec3_muladds(fan[other].normal, fan[other].angle, normal);
        }
    }
    glm_vec3_normalize(normal);
}

// Reuses a vertex made for this position, from `first` on, if one will do.
static uint32_t place_vertex(ShadedVertices *vertices, size_t first, ShadedVertex vertex,
                             bool sources_differ) {
    for (size_t i = vertices->count; i > first && i + REACH > vertices->count; i--) {
        ShadedVertex *made = &vertices->items[i - 1];
        if (glm_vec3_eqv(made->normal, vertex.normal) &&
            (!sources_differ || made->source == vertex.source)) {
            return (uint32_t)(i - 1);
        }
    }
    list_push(vertices, vertex);
    return (uint32_t)(vertices->count - 1);
}

ShadedVertices normals_generate(const Mesh *mesh, uint32_t *corners, size_t corner_count,
                                double crease_degrees) {
    size_t position_count = 0;
    g_autofree uint32_t *position_of = weld(mesh, &position_count);

    // A counting sort gathers the fan of corners at each position.
    g_autofree uint32_t *ends = g_new0(uint32_t, position_count + 1);
    for (size_t at = 0; at < corner_count; at++) {
        ends[position_of[corners[at]] + 1]++;
    }
    for (size_t position = 1; position <= position_count; position++) {
        ends[position] += ends[position - 1];
    }
    g_autofree Corner *fans = g_new(Corner, corner_count);
    for (size_t at = 0; at < corner_count; at += 3) {
        Corner triangle[3];
        describe_triangle(mesh, corners + at, triangle);
        for (uint32_t i = 0; i < 3; i++) {
            triangle[i].at = (uint32_t)at + i;
            fans[ends[position_of[corners[at + i]]]++] = triangle[i];
        }
    }

    ShadedVertices vertices = {0};
    float least_cosine = (float)cos(radians(crease_degrees)) - 1e-6F;
    for (size_t position = 0, start = 0; position < position_count; start = ends[position++]) {
        size_t first = vertices.count, count = ends[position] - start;
        for (size_t own = 0; own < count; own++) {
            uint32_t *corner = &corners[fans[start + own].at];
            ShadedVertex vertex = {.source = *corner};
            smooth(fans + start, count, own, least_cosine, vertex.normal);
            *corner = place_vertex(&vertices, first, vertex, mesh->uvs || mesh->colors);
        }
    }
    return vertices;
}

#include "geometry/normals.h"

#include <cglm/vec3.h>
#include <meshoptimizer.h>

// Each corner looks at this many of its neighbours each way, or the hub of a huge fan would take
// quadratic time.
enum { REACH = 64 };

typedef struct {
    vec3 normal; // of its face
    float angle; // at this corner, which weighs it
    uint32_t at; // among the mesh's corners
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

// The sum over the face that starts at `first`. Sets `end` to the triangle after it.
static Vec3 face_normal(const Mesh *mesh, size_t first, size_t *end) {
    Vec3 sum = mesh_twice_area(mesh, first);
    size_t face = mesh_face(mesh, first);
    for (*end = first + 1; *end < mesh->element_count && mesh_face(mesh, *end) == face; ++*end) {
        sum = vec3_add(sum, mesh_twice_area(mesh, *end));
    }
    return vec3_unit(sum);
}

static void describe_triangle(const Mesh *mesh, size_t triangle, Vec3 normal, Corner corners[3]) {
    Vec3 edges[3];
    for (size_t i = 0; i < 3; i++) {
        edges[i] = vec3_unit(
            vec3_sub(mesh_corner(mesh, triangle, (i + 1) % 3), mesh_corner(mesh, triangle, i)));
    }
    // The halves of a face that crosses itself can cancel.
    if (vec3_dot(normal, normal) == 0) {
        normal = vec3_unit(vec3_cross(edges[0], edges[1]));
    }
    for (int i = 0; i < 3; i++) {
        float cosine = (float)-vec3_dot(edges[i], edges[(i + 2) % 3]);
        corners[i] = (Corner){{(float)normal.x, (float)normal.y, (float)normal.z},
                              acosf(glm_clamp(cosine, -1, 1)),
                              (uint32_t)(triangle * 3 + i)};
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

// A counting sort gathers the fan of corners at each position. `ends` starts zeroed, with one to
// spare, and is left saying where each fan ends.
static Corner *gather_fans(const Mesh *mesh, const uint32_t *position_of, size_t position_count,
                           uint32_t *ends) {
    for (size_t triangle = 0; triangle < mesh->element_count; triangle++) {
        bool exists = mesh_element_exists(mesh, triangle);
        for (size_t i = 0; exists && i < 3; i++) {
            ends[position_of[mesh_vertex(mesh, triangle, i)] + 1]++;
        }
    }
    for (size_t position = 1; position <= position_count; position++) {
        ends[position] += ends[position - 1];
    }
    Corner *fans = g_new(Corner, ends[position_count]);
    Vec3 normal = VEC3(0, 0, 0);
    for (size_t triangle = 0, face_end = 0; triangle < mesh->element_count; triangle++) {
        if (!mesh_element_exists(mesh, triangle)) {
            continue;
        }
        if (triangle >= face_end) {
            normal = face_normal(mesh, triangle, &face_end);
        }
        Corner corners[3];
        describe_triangle(mesh, triangle, normal, corners);
        for (size_t i = 0; i < 3; i++) {
            fans[ends[position_of[mesh_vertex(mesh, triangle, i)]]++] = corners[i];
        }
    }
    return fans;
}

ShadedMesh normals_generate(const Mesh *mesh, double crease_degrees) {
    size_t position_count = 0;
    g_autofree uint32_t *position_of = weld(mesh, &position_count);
    g_autofree uint32_t *ends = g_new0(uint32_t, position_count + 1);
    g_autofree Corner *fans = gather_fans(mesh, position_of, position_count, ends);

    ShadedMesh shading = {.corners = g_new(uint32_t, mesh->element_count * 3)};
    float least_cosine = (float)cos(radians(crease_degrees)) - 1e-6F;
    for (size_t position = 0, start = 0; position < position_count; start = ends[position++]) {
        size_t first = shading.vertices.count, count = ends[position] - start;
        for (size_t own = 0; own < count; own++) {
            uint32_t at = fans[start + own].at;
            ShadedVertex vertex = {.source = mesh_vertex(mesh, at / 3, at % 3)};
            smooth(fans + start, count, own, least_cosine, vertex.normal);
            shading.corners[at] =
                place_vertex(&shading.vertices, first, vertex, mesh_has_looks(mesh));
        }
    }
    return shading;
}

void shaded_mesh_clear(ShadedMesh *shading) {
    list_free(&shading->vertices);
    g_clear_pointer(&shading->corners, g_free);
}

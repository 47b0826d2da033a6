// Triangles, line segments or points, as borrowed arrays.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "geometry/math3d.h"

// The value is the number of corners in one element.
typedef enum { TOPOLOGY_POINTS = 1, TOPOLOGY_LINES = 2, TOPOLOGY_TRIANGLES = 3 } Topology;

typedef struct {
    Topology topology;
    size_t vertex_count, element_count;
    const float *positions;
    const float *normals;       // may be NULL
    const float *uvs, *uvs2;    // either may be NULL
    const uint8_t *colors;      // sRGB triples; may be NULL
    const uint8_t *opacities;   // in 255ths; may be NULL
    const uint32_t *indices;    // NULL takes the vertices in order
    const uint32_t *faces;      // each element's face, as the user counts; NULL if its own number
    const uint8_t *face_colors; // sRGB triples, by face; may be NULL
} Mesh;

// Whether vertices at one place can differ in more than their normals.
static inline bool mesh_has_looks(const Mesh *mesh) {
    return mesh->uvs || mesh->uvs2 || mesh->colors || mesh->opacities;
}

static inline size_t mesh_face(const Mesh *mesh, size_t element) {
    return mesh->faces ? mesh->faces[element] : element;
}

static inline uint32_t mesh_vertex(const Mesh *mesh, size_t element, size_t corner) {
    size_t at = element * mesh->topology + corner;
    return mesh->indices ? mesh->indices[at] : (uint32_t)at;
}

static inline Vec3 mesh_corner(const Mesh *mesh, size_t element, size_t corner) {
    return vec3_from_floats(mesh->positions + (size_t)mesh_vertex(mesh, element, corner) * 3);
}

static inline Vec3 mesh_center(const Mesh *mesh, size_t element) {
    Vec3 sum = VEC3(0, 0, 0);
    for (size_t corner = 0; corner < mesh->topology; corner++) {
        sum = vec3_add(sum, mesh_corner(mesh, element, corner));
    }
    return vec3_scale(sum, 1.0 / mesh->topology);
}

// A triangle's normal, as long as twice its area.
static inline Vec3 mesh_twice_area(const Mesh *mesh, size_t triangle) {
    Vec3 first = mesh_corner(mesh, triangle, 0);
    return vec3_cross(vec3_sub(mesh_corner(mesh, triangle, 1), first),
                      vec3_sub(mesh_corner(mesh, triangle, 2), first));
}

// Sensors send points that are not numbers. An element with one is skipped everywhere.
static inline bool mesh_element_exists(const Mesh *mesh, size_t element) {
    for (size_t corner = 0; corner < mesh->topology; corner++) {
        if (!vec3_is_finite(mesh_corner(mesh, element, corner))) {
            return false;
        }
    }
    return true;
}

// The tight bounds of the elements that exist, after `transform` unless that is NULL. Also counts
// them, unless `existing` is NULL.
Box mesh_bounds(const Mesh *mesh, const Affine *transform, size_t *existing);

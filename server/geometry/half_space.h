// The points on one side of a plane, and on it.
#pragma once

#include "geometry/math3d.h"

typedef struct {
    Vec3 normal;
    double offset;
} HalfSpace;

// Not negative inside. It is a distance if the normal has unit length.
static inline double half_space_height(const HalfSpace *half, Vec3 point) {
    return vec3_dot(half->normal, point) + half->offset;
}

typedef struct {
    double low, high;
} Heights;

static inline Heights half_space_heights(const HalfSpace *half, const Box *box) {
    double middle = half_space_height(half, box_center(box));
    double spread = vec3_dot(vec3_abs(half->normal), box_size(box)) / 2;
    return (Heights){middle - spread, middle + spread};
}

// The points that the matrix takes into it. Each keeps its height.
static inline HalfSpace half_space_before(const HalfSpace *half, const Affine *m) {
    return (HalfSpace){VEC3(vec3_dot(half->normal, m->axes[0]), vec3_dot(half->normal, m->axes[1]),
                            vec3_dot(half->normal, m->axes[2])),
                       half_space_height(half, m->origin)};
}

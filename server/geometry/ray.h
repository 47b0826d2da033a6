// Rays against boxes and triangles. Distances count in lengths of the direction.
#pragma once

#include "geometry/math3d.h"

typedef struct {
    Vec3 origin, direction;
    double near, far;
} Ray;

typedef enum { SIDE_FRONT = 1, SIDE_BACK = 2, SIDE_BOTH = 3 } Sides;

typedef struct {
    double distance;
    double weights[3]; // of the corners
    bool front;        // the ray sees the corners counter-clockwise
} TriangleHit;

// Errs towards a hit. `entry` is where the ray's span first lies in the box.
bool ray_hits_box(const Ray *ray, const Box *box, double *entry);

// Edges count as inside, so no ray slips between two triangles.
bool ray_hits_triangle(const Ray *ray, const Vec3 corners[3], Sides sides, TriangleHit *hit);

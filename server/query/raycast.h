// Rays against a snapshot. Safe on any thread; the first ray to reach a mesh builds its tree.
#pragma once

#include "flat/snapshot.h"

// In world space.
typedef struct {
    const Item *item; // borrowed from the snapshot
    double distance;
    Vec3 position;
    Vec3 normal;   // as shaded, and turned round on a back face
    size_t face;   // the triangle
    size_t vertex; // its corner that is nearest
    bool has_uv;
    double uv[2];
} Hit;

typedef LIST(Hit) Hits;

// The nearest hit, or with `all` the nearest on each instance, nearest first. Only triangles are
// hit, on the sides that are drawn. The ray's direction must have unit length.
Hits query_raycast(const Snapshot *snapshot, Ray ray, bool all);

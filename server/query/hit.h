// A point on something that is drawn.
#pragma once

#include "flat/visit.h"

typedef enum { SNAP_NONE, SNAP_VERTEX, SNAP_EDGE } Snap;

// In world space.
typedef struct {
    Identity of;
    double distance;
    Vec3 position;
    Vec3 normal;   // as shaded, and turned round on a back face; a stroke's faces the ray
    size_t face;   // the mesh's face, segment or point
    size_t vertex; // the corner that is nearest
    bool has_uv;
    double uv[2];
    double cap_area; // of the cap that it is on, or 0; then `face` is the shape's nearest
    Snap snapped;
    size_t edge[2]; // its vertices, if it was snapped to one
} Hit;

typedef LIST(Hit) Hits;

// The point of an element with those weights on its corners, as a ray along `direction` meets it.
// The distance is left for the caller.
Hit hit_on(const Placed *placed, size_t element, const double weights[3], Vec3 direction);

// The element's corners in world space. Returns how many there are.
size_t placed_corners(const Placed *placed, size_t element, Vec3 corners[3]);

// Whether a ray along `direction` sees the triangle's front. A mirror does not swap the sides.
bool shows_front(const Placed *placed, const Vec3 corners[3], Vec3 direction);

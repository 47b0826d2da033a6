// What section planes leave of one instance, for those who pick it. All is in world space.
#pragma once

#include "flat/cutaway.h"
#include "geometry/ray.h"

// As many as a triangle can have once the sides of a view and every plane have cut it.
enum { MOST_KEPT_CORNERS = 3 + 6 + LIMIT_SECTION_PLANES };

typedef struct {
    HalfSpace items[LIMIT_SECTION_PLANES];
    size_t count;
} Kept;

// The planes that cross it, each moved out by rounding as it is for drawing.
Kept kept_of(const Placed *placed);

bool kept_holds(const Kept *kept, Vec3 point);
// Shortens `span` to where from + t * run is kept. False if nothing is left.
bool kept_span(const Kept *kept, Vec3 from, Vec3 run, double span[2]);

// Cuts a convex polygon, a segment or a point down to a half space. Gives how many corners are
// left.
size_t corners_clip(const HalfSpace *half, Vec3 corners[MOST_KEPT_CORNERS], size_t count);

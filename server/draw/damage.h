// Where two pictures may differ, found without drawing either.
#pragma once

#include "draw/overlays.h"

// All that a picture's pixels depend on, but for antialiasing.
typedef struct {
    const Snapshot *snapshot;
    Camera camera;
    Vec3 background;
    bool transparent, shows_environment;
    Overlays overlays;
} Sight;

// These count references to its snapshot and its overlays. A released one is zeroed.
Sight sight_retain(const Sight *sight);
void sight_release(Sight *sight);

bool sight_equal(const Sight *a, const Sight *b);

// The edges of damage lie on this grid, or on the picture's, so that JPEG's blocks stay in place.
enum { DAMAGE_GRID = 16 };

// Outside these regions of `after`, the two have the same pixels, antialiased or not. It is the
// whole picture if most of it would be, or if `before` has no snapshot. The work is bounded, and a
// very large change gets a coarser answer.
Regions damage_between(const Sight *before, const Sight *after);

// Whether they cover so much that the whole picture is cheaper.
static inline bool damage_is_most(const Regions *regions, const Camera *camera) {
    return regions_area(regions) * 3 > region_area(camera_region(camera)) * 2;
}

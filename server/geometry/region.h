// The inside of an outline, as triangles.
#pragma once

#include <stdint.h>

#include "geometry/outline.h"

typedef struct {
    LIST(OutlinePoint) points; // each at a place of its own
    LIST(uint32_t) indices;    // counter-clockwise
} Region;

// A larger outline is refused, since crossings can take quadratic time and memory.
enum { REGION_MOST_POINTS = 16384, REGION_MOST_CROSSINGS = 2048 };

// Fills a zeroed region with what the contours wind around, so they may overlap and run either
// way. The caller clears it even on failure.
bool region_fill(Region *region, const Outline *outline);

typedef struct {
    size_t points, crossings;
} RegionLimits;

// The same, with other limits.
bool region_fill_within(Region *region, const Outline *outline, RegionLimits limits);

void region_clear(Region *region);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Region, region_clear)

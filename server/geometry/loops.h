// Joins loose segments in the plane z = 0 into closed contours.
#pragma once

#include "geometry/outline.h"

// Between two points, by their numbers.
typedef struct {
    uint32_t from, to;
} LoopSegment;

// A contour runs the way that most of its length does. Where a chain of segments ends, it goes on
// to the nearest start of one.
Outline loops_join(const Vec3 *points, size_t point_count, const LoopSegment *segments,
                   size_t segment_count);

// Rectangles of a picture, in pixels from its top left.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int x, y, width, height;
} Region;

enum { MOST_REGIONS = 4 };

// Of what is drawn in one framebuffer.
enum { LARGEST_TILE_SIDE = 4096 };

// None is empty, and none overlaps another.
typedef struct {
    size_t count;
    Region items[MOST_REGIONS];
} Regions;

static inline size_t region_area(Region region) {
    return (size_t)region.width * (size_t)region.height;
}

// With no area if they do not overlap.
static inline Region region_intersect(Region a, Region b) {
    int x = MAX(a.x, b.x), y = MAX(a.y, b.y);
    int right = MIN(a.x + a.width, b.x + b.width), bottom = MIN(a.y + a.height, b.y + b.height);
    return right > x && bottom > y ? (Region){x, y, right - x, bottom - y} : (Region){0};
}

static inline bool region_contains(Region outer, Region inner) {
    return region_area(region_intersect(outer, inner)) == region_area(inner);
}

static inline Region region_grown(Region region, int by) {
    return (Region){region.x - by, region.y - by, region.width + 2 * by, region.height + 2 * by};
}

// The smallest around both. One with no area does not count.
Region region_union(Region a, Region b);

// Makes them cover that too, and as little else as it readily can.
void regions_add(Regions *regions, Region region);
void regions_add_all(Regions *regions, const Regions *others);

size_t regions_area(const Regions *regions);

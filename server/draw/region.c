#include "draw/region.h"

// Drawing and encoding one more rectangle costs about as much as so many pixels.
enum { REGION_OVERHEAD = 48 * 48 };

Region region_union(Region a, Region b) {
    if (region_area(a) == 0 || region_area(b) == 0) {
        return region_area(a) == 0 ? b : a;
    }
    int x = MIN(a.x, b.x), y = MIN(a.y, b.y);
    return (Region){x, y, MAX(a.x + a.width, b.x + b.width) - x,
                    MAX(a.y + a.height, b.y + b.height) - y};
}

// What joining them would cover for nothing. Those that overlap must be joined.
static size_t waste_of(Region a, Region b) {
    return region_area(region_intersect(a, b)) > 0
               ? 0
               : region_area(region_union(a, b)) - region_area(a) - region_area(b);
}

static bool join_a_pair(Region *items, size_t *count) {
    size_t first = 0, second = 0, least = SIZE_MAX;
    for (size_t i = 0; i < *count; i++) {
        for (size_t j = i + 1; j < *count; j++) {
            size_t waste = waste_of(items[i], items[j]);
            if (waste < least) {
                least = waste;
                first = i;
                second = j;
            }
        }
    }
    if (*count <= MOST_REGIONS && least > REGION_OVERHEAD) {
        return false;
    }
    items[first] = region_union(items[first], items[second]);
    items[second] = items[--*count];
    return true;
}

void regions_add(Regions *regions, Region region) {
    if (region_area(region) == 0) {
        return;
    }
    Region items[MOST_REGIONS + 1] = {region};
    size_t count = 1;
    for (size_t i = 0; i < regions->count; i++) {
        items[count++] = regions->items[i];
    }
    while (join_a_pair(items, &count)) {
    }
    for (regions->count = 0; regions->count < count; regions->count++) {
        regions->items[regions->count] = items[regions->count];
    }
}

void regions_add_all(Regions *regions, const Regions *others) {
    for (size_t i = 0; i < others->count; i++) {
        regions_add(regions, others->items[i]);
    }
}

size_t regions_area(const Regions *regions) {
    size_t area = 0;
    for (size_t i = 0; i < regions->count; i++) {
        area += region_area(regions->items[i]);
    }
    return area;
}

#include "geometry/morton.h"

enum { LAST_CELL = 0xFFFF };

MortonGrid morton_grid(const Box *bounds) {
    // Cubic cells, so that a flat scene is not cut across its thin side.
    Vec3 size = box_size(bounds);
    double side = size.at[vec3_largest_axis(size)];
    return (MortonGrid){bounds->min, side > 0 ? LAST_CELL / side : 0};
}

// Puts two zero bits between each of the bits.
static uint64_t spread(uint64_t bits) {
    bits = (bits | bits << 16) & 0x0000FF0000FF;
    bits = (bits | bits << 8) & 0x00F00F00F00F;
    bits = (bits | bits << 4) & 0x0C30C30C30C3;
    return (bits | bits << 2) & 0x249249249249;
}

uint64_t morton_key(const MortonGrid *grid, Vec3 point) {
    uint64_t key = 0;
    for (int axis = 0; axis < 3; axis++) {
        double cell = (point.at[axis] - grid->corner.at[axis]) * grid->cells_per_unit;
        key |= spread((uint64_t)lesser(LAST_CELL, greater(0, cell))) << axis;
    }
    return key;
}

size_t morton_split(const SortEntry *entries, size_t count) {
    uint64_t differing = entries[0].key ^ entries[count - 1].key;
    if (!differing) {
        return count / 2;
    }
    uint64_t bit = UINT64_C(1) << (63 - __builtin_clzll(differing));
    size_t low = 0, high = count - 1;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(entries[middle].key & bit ? &high : &low) = middle;
    }
    return high;
}

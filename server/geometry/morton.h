// Z-order keys. Sorted by them, neighbours in space are neighbours in a list, and a tree over that
// list takes one pass to build.
#pragma once

#include "base/sort.h"
#include "geometry/math3d.h"

typedef struct {
    Vec3 corner;
    double cells_per_unit;
} MortonGrid;

MortonGrid morton_grid(const Box *bounds);
uint64_t morton_key(const MortonGrid *grid, Vec3 point);

// Where to cut two or more sorted entries in two: at the widest plane between them, or in half.
size_t morton_split(const SortEntry *entries, size_t count);

// Which positions several owners have. Any threads may add at once, and then any may ask.
#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#include "geometry/math3d.h"

typedef struct {
    _Atomic uint64_t *slots;
    size_t count;
} Owners;

// For so many additions at most.
Owners owners_new(size_t most);
void owners_clear(Owners *owners);

void owners_add(Owners *owners, Vec3 position, size_t owner);
// It must have been added. Rarely, this is true of one that has a single owner.
bool owners_are_several(const Owners *owners, Vec3 position);

// Where a volume belongs in a bounds tree, for this folder alone.
#pragma once

#include <string.h>

#include "flat/snapshot.h"

// A key is the centre in fixed point, then the item's address to tell equal centres apart. Each of
// the first 64 levels takes one bit of x, y and z, and each later level three bits of the address.
enum { SPATIAL_LEVELS = 64, KEY_ADDRESS = 3 };
static const double STEPS_PER_UNIT = 0x1p24;

typedef struct {
    uint64_t words[4];
} Key;

static inline Key key_of(const Volume *volume) {
    Key key;
    if (!volume->is_item) {
        memcpy(key.words, ((const Branch *)volume)->key, sizeof key.words);
        return key;
    }
    Vec3 center = box_center(&volume->bounds);
    for (int axis = 0; axis < 3; axis++) {
        double steps = CLAMP(center.at[axis] * STEPS_PER_UNIT, -0x1p62, 0x1p62);
        key.words[axis] = (uint64_t)(int64_t)steps + (UINT64_C(1) << 63);
    }
    key.words[KEY_ADDRESS] = (uintptr_t)volume;
    return key;
}

static inline int octant(const Key *key, int level) {
    if (level >= SPATIAL_LEVELS) {
        return (int)(key->words[KEY_ADDRESS] >> 3 * (DEEPEST_BRANCH - 1 - level) & 7);
    }
    int shift = SPATIAL_LEVELS - 1 - level;
    return (int)((key->words[0] >> shift & 1) | (key->words[1] >> shift & 1) << 1 |
                 (key->words[2] >> shift & 1) << 2);
}

// DEEPEST_BRANCH if they are equal.
static inline int first_difference(const Key *a, const Key *b) {
    uint64_t spatial =
        (a->words[0] ^ b->words[0]) | (a->words[1] ^ b->words[1]) | (a->words[2] ^ b->words[2]);
    uint64_t address = a->words[KEY_ADDRESS] ^ b->words[KEY_ADDRESS];
    return spatial   ? __builtin_clzll(spatial)
           : address ? DEEPEST_BRANCH - 1 - (63 - __builtin_clzll(address)) / 3
                     : DEEPEST_BRANCH;
}

#include "geometry/owners.h"

#include "geometry/numbering.h"

// A slot is the top of a position's hash, and then its owner plus one, or SHARED. Zero is free.
#define SHARED ((UINT64_C(1) << 24) - 1)

Owners owners_new(size_t most) {
    size_t count = most + most / 2 + 1;
    return (Owners){g_malloc0_n(count, sizeof(uint64_t)), count};
}

void owners_clear(Owners *owners) {
    g_free((void *)owners->slots);
}

// The first slot from there that is the hash's own, or free.
static size_t find_slot(const Owners *owners, uint64_t hash, size_t slot) {
    for (uint64_t held; (held = owners->slots[slot]) && (held ^ hash) > SHARED;) {
        slot = (slot + 1) % owners->count;
    }
    return slot;
}

void owners_add(Owners *owners, Vec3 position, size_t owner) {
    uint64_t hash = key_hash(key_of_point(position)), claim = (hash & ~SHARED) | (owner + 1);
    for (size_t slot = hash % owners->count;;) {
        slot = find_slot(owners, hash, slot);
        uint64_t held = 0;
        if (atomic_compare_exchange_strong(&owners->slots[slot], &held, claim) || held == claim) {
            return;
        }
        if ((held ^ hash) <= SHARED) {
            owners->slots[slot] = held | SHARED;
            return;
        }
    }
}

bool owners_are_several(const Owners *owners, Vec3 position) {
    uint64_t hash = key_hash(key_of_point(position));
    return (owners->slots[find_slot(owners, hash, hash % owners->count)] & SHARED) == SHARED;
}

// Which revision may have been made under a retry key. It holds only hashes, so the store has the
// last word; but a key that is new, as nearly all are, costs no read.
#pragma once

#include "base/list.h"

typedef struct {
    uint64_t hash, rev;
} IndexedKey;

// Zeroed, it is empty.
typedef struct {
    GHashTable *revs; // by hash
    LIST(IndexedKey) by_age;
    size_t forgotten; // so many of those
    uint64_t floor;   // the latest revision whose key is forgotten
} KeyIndex;

// Forgets the oldest if there are then more than `most`.
void key_index_add(KeyIndex *index, const char *key, uint64_t rev, size_t most);
// 0 if there is none.
uint64_t key_index_find(const KeyIndex *index, const char *key);
void key_index_clear(KeyIndex *index);

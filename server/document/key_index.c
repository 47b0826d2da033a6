#include "document/key_index.h"

#include <string.h>
#include <xxhash.h>

_Static_assert(sizeof(void *) >= sizeof(uint64_t), "hashes and revisions are held as pointers");

static uint64_t hash_key(const char *key) {
    return XXH3_64bits(key, strlen(key));
}

static void forget_oldest(KeyIndex *index) {
    IndexedKey oldest = index->by_age.items[index->forgotten++];
    index->floor = oldest.rev;
    if (g_hash_table_lookup(index->revs, GSIZE_TO_POINTER(oldest.hash)) ==
        GSIZE_TO_POINTER(oldest.rev)) {
        g_hash_table_remove(index->revs, GSIZE_TO_POINTER(oldest.hash));
    }
    if (index->forgotten * 2 > index->by_age.count) {
        index->by_age.count -= index->forgotten;
        memmove(index->by_age.items, index->by_age.items + index->forgotten,
                index->by_age.count * sizeof oldest);
        index->forgotten = 0;
    }
}

void key_index_add(KeyIndex *index, const char *key, uint64_t rev, size_t most) {
    uint64_t hash = hash_key(key);
    index->revs = index->revs ? index->revs : g_hash_table_new(NULL, NULL);
    g_hash_table_insert(index->revs, GSIZE_TO_POINTER(hash), GSIZE_TO_POINTER(rev));
    list_push(&index->by_age, (IndexedKey){hash, rev});
    if (index->by_age.count - index->forgotten > most) {
        forget_oldest(index);
    }
}

uint64_t key_index_find(const KeyIndex *index, const char *key) {
    void *rev =
        index->revs ? g_hash_table_lookup(index->revs, GSIZE_TO_POINTER(hash_key(key))) : NULL;
    return GPOINTER_TO_SIZE(rev);
}

void key_index_clear(KeyIndex *index) {
    g_clear_pointer(&index->revs, g_hash_table_unref);
    list_free(&index->by_age);
}

#include "document/disposal.h"

#include <malloc.h>

// Of nodes or records: a few milliseconds' work.
enum { SLICE = 8192 };

typedef struct {
    SceneRemains scene;
    FlatRemains flat;
    Pool *pool;
    Loop *loop;
} Disposal;

// Only the tree's counts are atomic, so the rest is for the main thread.
static void release_tree(void *disposal) {
    volume_release(g_steal_pointer(&((Disposal *)disposal)->flat.tree));
}

static void give_memory_back(void *unused G_GNUC_UNUSED) {
    malloc_trim(0);
}

static bool reduce(Disposal *disposal, size_t most) {
    return flat_remains_reduce(&disposal->flat, most) ||
           scene_remains_reduce(&disposal->scene, most);
}

static void take_slice(void *data) {
    Disposal *disposal = data;
    bool goes_on = reduce(disposal, SLICE);
    pool_errand(disposal->pool, LANE_READ, disposal->loop,
                goes_on ? release_tree : give_memory_back, goes_on ? take_slice : g_free, disposal);
}

void dispose_of(SceneRemains scene, FlatRemains flat, Pool *pool, Loop *loop) {
    Disposal disposal = {scene, flat, pool, loop};
    double records = scene.scene->unfolded.records;
    if (loop && MAX(records, g_hash_table_size(scene.scene->nodes)) > SLICE) {
        pool_errand(pool, LANE_READ, loop, release_tree, take_slice,
                    g_memdup2(&disposal, sizeof disposal));
    } else {
        reduce(&disposal, SIZE_MAX);
    }
}

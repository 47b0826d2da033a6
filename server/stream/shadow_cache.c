#include "stream/shadow_cache.h"

#include "draw/shadows.h"
#include "flat/cutaway.h"

enum { MOST_KEPT = 2 * MOST_SHADOW_MAPS };

typedef struct {
    ShadowKey key; // holds its snapshot, whose address could otherwise be used again
    Affine eye;
    Target *map;
    int64_t used_at;
} Kept;

static void drop(Kept *kept) {
    snapshot_release(kept->key.snapshot);
    target_release(kept->map);
    g_free(kept);
}

static bool serves(const ShadowKey *kept, const ShadowKey *wanted) {
    return kept->snapshot->root == wanted->snapshot->root &&
           section_equal(snapshot_section(kept->snapshot), snapshot_section(wanted->snapshot)) &&
           (wanted->rough || !kept->rough) && camera_draws_alike(&kept->camera, &wanted->camera) &&
           (!kept->eye || affine_equal(kept->eye, wanted->eye));
}

Target *shadow_cache_find(ShadowCache *cache, const ShadowKey *key) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&cache->lock);
    for (GList *link = cache->maps.head; link; link = link->next) {
        Kept *kept = link->data;
        if (!kept->map->is_lost && serves(&kept->key, key)) {
            kept->used_at = g_get_monotonic_time();
            g_queue_unlink(&cache->maps, link);
            g_queue_push_head_link(&cache->maps, link);
            return target_retain(kept->map);
        }
    }
    return NULL;
}

void shadow_cache_add(ShadowCache *cache, const ShadowKey *key, Target *map) {
    Kept *kept = g_new(Kept, 1);
    *kept = (Kept){*key, key->eye ? *key->eye : AFFINE_IDENTITY, target_retain(map),
                   g_get_monotonic_time()};
    kept->key.eye = key->eye ? &kept->eye : NULL;
    snapshot_retain(key->snapshot);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&cache->lock);
    g_queue_push_head(&cache->maps, kept);
    if (cache->maps.length > MOST_KEPT) {
        drop(g_queue_pop_tail(&cache->maps));
    }
}

bool shadow_cache_expire(ShadowCache *cache, int64_t since) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&cache->lock);
    guint before = cache->maps.length;
    while (cache->maps.tail && ((Kept *)cache->maps.tail->data)->used_at < since) {
        drop(g_queue_pop_tail(&cache->maps));
    }
    return cache->maps.length < before;
}

// The shadow maps that were drawn lately, so that a moving camera need not draw them again. Safe
// on any thread.
#pragma once

#include "draw/camera.h"
#include "flat/snapshot.h"
#include "render/targets.h"

// Zeroed is empty.
typedef struct {
    GMutex lock;
    GQueue maps; // the one last used first
} ShadowCache;

typedef struct {
    const Snapshot *snapshot;
    Camera camera;     // the light's
    const Affine *eye; // the picture's; NULL if the map is the same for any
    bool rough;        // it has, or may have, fewer texels and simplified meshes
} ShadowKey;

// The caller holds the target. NULL if there is none.
Target *shadow_cache_find(ShadowCache *cache, const ShadowKey *key);
void shadow_cache_add(ShadowCache *cache, const ShadowKey *key, Target *map);

// Drops those not used since that time, on the monotonic clock. Gives whether there were any.
bool shadow_cache_expire(ShadowCache *cache, int64_t since);

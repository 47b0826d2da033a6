// Which shadow maps a picture needs: pictures of depth, each taken from a light.
#pragma once

#include "draw/camera.h"
#include "flat/snapshot.h"

enum { MOST_SHADOW_MAPS = 8 };

typedef struct {
    Camera camera;
    uint32_t lamp; // one more than its index in the snapshot
    double spread; // how far a shadow's edge fades to either side, for each unit behind its caster
} ShadowMap;

// A lamp's maps stand together, finest first. The first that holds a point serves for it.
typedef struct {
    size_t count;
    ShadowMap maps[MOST_SHADOW_MAPS];
} Shadows;

bool snapshot_has_shadows(const Snapshot *snapshot);

// They depend on the snapshot and the camera alone, and stay the same under small moves of it.
Shadows shadows_plan(const Snapshot *snapshot, const Camera *camera);

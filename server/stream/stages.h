// The sittings that make one picture, one after another: its shadow maps and its creases; the
// picture itself; and a mask for each outline.
#pragma once

#include "stream/shadow_cache.h"
#include "stream/sitting.h"

typedef struct Stages {
    // The owner sets these. The rest starts as zero.
    const PictureRequest *request;
    Workshop workshop;
    ShadowCache *shadow_cache;
    void (*finished)(struct Stages *stages, bool ok); // once; on the pool if `ok`

    Sitting picture; // what came of it
    Identities identities;

    int stage;
    Sitting other;
    Aids aids;
    Creases creases;
    Snapshot *outlined;
} Stages;

// Call on the pool.
void stages_start(Stages *stages);
// Once it has finished, or if it never started.
void stages_clear(Stages *stages);

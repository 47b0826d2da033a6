// Packs meshes, decodes images and filters environments on the pool, so that the render thread has
// only to copy them.
#pragma once

#include "base/pool.h"
#include "draw/draw_list.h"

// What a draw list needs and the device lacks. Zeroed is empty.
typedef struct {
    LIST(Geometry *) meshes;
    LIST(Asset *) images;
    Environment *environment; // may be NULL
    size_t elements;          // of those meshes
} Shortfall;

Shortfall shortfall_find(const DrawList *list);

// Whether preparing it could hold up a frame for long.
bool shortfall_is_large(const Shortfall *shortfall);

// Works on this thread and the idle ones of `lane`, and leaves the shortfall empty.
void shortfall_prepare(Shortfall *shortfall, Pool *pool, Lane lane);

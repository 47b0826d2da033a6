// The one rule as a recursive walk of the whole graph, with its own state and its own matrices.
// It knows the fields that random_edit sets.
#pragma once

#include "scene/scene.h"

enum { WALK_OPACITY, WALK_ROUGHNESS, WALK_INHERITED };

typedef struct {
    double world[16]; // column-major
    double inherited[WALK_INHERITED];
    bool overridden[WALK_INHERITED];
    double label;
    bool pickable;
    const char *lights; // the paths of the scoped ones, latest first, each with a space after it
} WalkState;

typedef struct {
    // From a path such as "/root#1/wheel#2" to the WalkState there.
    GHashTable *shapes, *lights;
    size_t paths, light_paths; // hidden ones too
    GStringChunk *strings;
} PlainWalk;

PlainWalk plain_walk(const Scene *scene);
void plain_walk_clear(PlainWalk *walk);

// What is drawn ahead of a picture, for its shaders to look things up in.
#pragma once

#include "draw/creases.h"
#include "draw/shadows.h"
#include "render/targets.h"

// Zeroed is none. It holds its targets.
typedef struct {
    Shadows shadows;
    Target *shadow_maps[MOST_SHADOW_MAPS]; // each of its camera's size
    bool hasty;                            // soft edges get fewer samples

    Target *creases; // has been through effects_find_creases; or NULL
    double crease_strength;
} Aids;

// Safe on any thread.
void aids_clear(Aids *aids);

// For the draws that follow, into that tile of the camera's picture. `buffer` is filled anew.
void aids_bind(const Aids *aids, const Camera *camera, Region tile, GLuint buffer);

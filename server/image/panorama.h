// An equirectangular image, made ready to light a scene: as it is, and as surfaces of each
// roughness mirror it. shaders/panorama.glsl reads these.
#pragma once

#include "base/list.h"
#include "base/pool.h"

// Layer i is for the roughness ((i + FIRST_STEP) / STEPS)^2. The last, at roughness 1, is also what
// a matte surface shows. A layer's first and last rows lie at the poles themselves.
enum { PANORAMA_FIRST_STEP = 4, PANORAMA_STEPS = 12 };
enum {
    PANORAMA_LAYERS = PANORAMA_STEPS - PANORAMA_FIRST_STEP + 1,
    PANORAMA_COLUMNS = 512,
    PANORAMA_ROWS = 257,
    PANORAMA_BLURRED_BYTES = PANORAMA_LAYERS * PANORAMA_ROWS * PANORAMA_COLUMNS * 4,
};

// Texels are in OpenGL's RGB9_E5, rows top down.
typedef struct {
    int width, height;
    uint32_t *texels;
} PanoramaLevel;

typedef struct {
    LIST(PanoramaLevel) sharp; // a whole chain of mipmaps
    uint32_t *blurred;         // one layer after another
    float scale;               // times a texel is its radiance
} Panorama;

// Of any image that image_decode accepts, or NULL if there is no memory. It works on this thread
// and the idle ones of `lane`.
Panorama *panorama_new(GBytes *image, Pool *pool, Lane lane);
// Accepts NULL.
void panorama_free(Panorama *panorama);

// What a picture can hold for each pixel, four bytes a layer. shaders/layers.glsl packs them.
#pragma once

#include <stdint.h>

// In all but colour, 0 is a pixel where nothing is drawn.
typedef enum { LAYER_COLOR, LAYER_ID, LAYER_DEPTH, LAYER_NORMAL, LAYER_COUNT } Layer;

// A bit for each.
typedef uint8_t Layers;
enum {
    WITH_COLOR = 1 << LAYER_COLOR,
    WITH_ID = 1 << LAYER_ID,
    WITH_DEPTH = 1 << LAYER_DEPTH,
    WITH_NORMAL = 1 << LAYER_NORMAL,
};

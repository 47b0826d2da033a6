// Paints an outline around the shapes in a mask. It is done here and not on the device, since the
// work follows the outline's length, where a shader would pay for every pixel near the shapes.
#pragma once

#include "draw/overlays.h"
#include "image/inset.h"

// A layer of ids, and where its top left pixel lies in the picture.
typedef struct {
    Pixels ids;
    int x, y;
    Region picture;   // its edges cut shapes off, and are not outlined
    bool antialiased; // the colours are, so a shape's outermost pixels show some of what is behind
} Mask;

// `colors` is the picture's `region`. The mask has all that lies within `reach` of that.
void outline_paint(const Mask *mask, Outline outline, int reach, const Inset *colors,
                   Region region);

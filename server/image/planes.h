// Luma and chroma as JPEG and H.264 take them: BT.601's in the full range, with chroma at half
// the width and height.
#pragma once

#include "image/inset.h"

typedef struct {
    int width, height;  // of the luma, and even
    uint8_t *y, *u, *v; // each with no gaps between rows
} Planes;

Planes planes_new(int width, int height);
void planes_clear(Planes *planes);

// Some of the rows, in place. `top` and `height` are even.
Planes planes_rows(const Planes *planes, int top, int height);

// Fills them from the picture's row `top` on. Past the picture's right and bottom its edge is
// repeated. Alpha is ignored.
void planes_fill(const Planes *planes, const Inset *picture, int top);

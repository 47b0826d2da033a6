// A picture of which only one rectangle was drawn. The rest is a single colour.
#pragma once

#include "image/image.h"

typedef struct {
    int width, height;
    Pixels part; // lies wholly inside
    int x, y;
    uint8_t around[4];
} Inset;

// Whole rows of the picture. They may be put together in `*buffer`, which starts as NULL, serves
// for later calls with no more rows, and is the caller's to g_free.
const uint8_t *inset_rows(const Inset *inset, int top, int count, uint8_t **buffer);

// Copies a row whose colours are multiplied by their alpha, so that they are not.
void pixels_divide_by_alpha(uint8_t *into, const uint8_t *row, int width);

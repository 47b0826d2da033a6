// Pixels, and decoding them from PNG and JPEG. Safe on any thread.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

// RGBA, 8 bits each, rows top down with no gaps.
typedef struct {
    int width, height;
    uint8_t *rgba;
} Pixels;

// Whether the bytes start as a format that image_decode reads.
bool image_is_known(const uint8_t *data, size_t size);

// Checks the size against LIMIT_IMAGE_SIDE before decoding. The caller g_frees `pixels->rgba`.
bool image_decode(const uint8_t *data, size_t size, Pixels *pixels, Error *error);

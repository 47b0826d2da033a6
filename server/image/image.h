// Pixels, and decoding them from PNG, JPEG, BMP, WebP, TGA, SGI and Radiance HDR. Any thread will
// do.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

// RGBA, 8 bits each, rows top down with no gaps.
typedef struct {
    int width, height;
    uint8_t *rgba;
} Pixels;

// What to say of other bytes.
#define IMAGE_UNKNOWN "not a PNG or JPEG image, nor BMP, WebP, TGA, SGI or Radiance HDR"

// Whether the bytes start as a format that image_decode reads.
bool image_is_known(const uint8_t *data, size_t size);

// Checks the size against LIMIT_IMAGE_SIDE before decoding. The caller g_frees `pixels->rgba`.
// Radiance HDR is clamped to 1, and becomes sRGB.
bool image_decode(const uint8_t *data, size_t size, Pixels *pixels, Error *error);

// Linear RGB with no upper bound, rows top down with no gaps.
typedef struct {
    int width, height;
    float *rgb;
} Radiance;

// A Radiance HDR image's values as stored, whatever its EXPOSURE. The caller g_frees `rgb`.
bool image_decode_radiance(const uint8_t *data, size_t size, Radiance *radiance, Error *error);

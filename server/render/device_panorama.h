// An environment's image on the device, for shaders/panorama.glsl.
#pragma once

#include <epoxy/gl.h>

#include "base/error.h"
#include "image/panorama.h"

// Zeroed is empty.
typedef struct {
    GLuint textures[2]; // sharp, and blurred
    float scale;
} DevicePanorama;

// Leaves `copy` empty on failure. Adds to `uploaded_bytes`.
bool panorama_upload(const Panorama *panorama, DevicePanorama *copy, size_t *uploaded_bytes,
                     Error *error);
void panorama_delete(const DevicePanorama *copy);

void panorama_bind(const DevicePanorama *copy);
// What a shader multiplies its texels by, for this many times their radiance.
float panorama_brightness(const DevicePanorama *copy, double intensity);

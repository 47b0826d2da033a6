// Pixels on their way from the device. They arrive in a buffer that stays mapped, so that encoders
// on other threads read them where they land. The rest is for the render thread.
#pragma once

#include <epoxy/gl.h>

#include "base/error.h"
#include "draw/layers.h"
#include "draw/region.h"

typedef struct Readback Readback;

// Every buffer, in use or spare. Zeroed is empty.
typedef struct {
    GList *all;
} Readbacks;

// In place of a layer: the depth buffer, as floats.
#define DEPTH_BUFFER LAYER_COUNT

// Starts to read part of a framebuffer.
Readback *readback_start(Readbacks *readbacks, GLuint framebuffer, Region area, Layer layer,
                         Error *error);

// Once the device has passed a fence that was set after the start. They last until the release.
uint8_t *readback_bytes(const Readback *readback);

// Call from any thread. It accepts NULL.
void readback_release(Readback *readback);

// Frees the buffers that are not in use.
void readbacks_trim(Readbacks *readbacks);
size_t readbacks_bytes(const Readbacks *readbacks);

// For when the context is lost. Moves out those in use, which stay mapped while that context lives.
// Under any other context, trimming is all that may be done with them.
Readbacks readbacks_abandon(Readbacks *readbacks);

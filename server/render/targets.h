// Framebuffers to draw into. Those used lately are kept, since views come back at the same size.
#pragma once

#include <epoxy/gl.h>
#include <glib.h>

#include "base/error.h"

typedef struct {
    int width, height;
    bool antialiased;
    GLuint drawn, resolved; // the same framebuffer, unless antialiased
    GLuint renderbuffers[3];
} Target;

// Latest first. Zeroed is empty.
typedef GQueue Targets;

// It lasts until the next call.
const Target *targets_get(Targets *targets, int width, int height, bool antialiased, Error *error);
void targets_clear(Targets *targets);

// Binds it for drawing and clears it.
void target_begin(const Target *target, const uint8_t background[4]);
// Binds the finished picture for reading.
void target_end(const Target *target);

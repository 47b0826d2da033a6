// Framebuffers to draw into. Those used lately are kept, since views come back at the same size.
#pragma once

#include <epoxy/gl.h>
#include <glib.h>

#include "base/error.h"
#include "draw/region.h"

typedef struct {
    int width, height;
    bool antialiased;
    GLuint drawn, resolved; // the same framebuffer, unless antialiased
    GLuint renderbuffers[3];
} Target;

// Those that are not in use, latest first. Zeroed is empty.
typedef GQueue Targets;

Target *targets_take(Targets *targets, int width, int height, bool antialiased, Error *error);
void targets_give_back(Targets *targets, Target *target);
void targets_clear(Targets *targets);

// Binds it for drawing within `area`, which the rest keep to.
void target_bind(const Target *target, Region area);
void target_clear(const Target *target, Region area, const uint8_t background[4]);
// Puts the finished picture in `resolved`.
void target_resolve(const Target *target, Region area);

// Framebuffers to draw into. Those used lately are kept, since views come back at the same size.
#pragma once

#include <epoxy/gl.h>
#include <stdatomic.h>

#include "base/error.h"
#include "draw/layers.h"
#include "draw/region.h"

typedef struct {
    int width, height;
    Layers layers; // if it is antialiased, colour alone
    bool antialiased;
} TargetForm;

typedef struct {
    TargetForm form;
    GLuint drawn, resolved;     // the same framebuffer, unless antialiased
    GLuint layers[LAYER_COUNT]; // the textures of `resolved`
    GLuint depths;              // a texture, unless antialiased
    GLuint samples[2];          // the renderbuffers of `drawn`, if antialiased
    atomic_uint holders;
    atomic_bool is_lost; // with its context; it is good only for releasing
} Target;

// All of them, in use or spare, with the one last taken first. Zeroed is empty.
typedef GQueue Targets;

// The caller is its one holder.
Target *targets_take(Targets *targets, TargetForm form, Error *error);
// Frees the spare ones.
void targets_trim(Targets *targets);
// For when the context is lost. Those that are held lose all that they have on the device.
void targets_abandon(Targets *targets);
size_t targets_bytes(const Targets *targets);

// These two are safe on any thread, and accept NULL. With no holder it is spare.
Target *target_retain(Target *target);
void target_release(Target *target);

// Binds it for drawing within `area`, which the rest keep to.
void target_bind(const Target *target, Region area);
void target_clear(const Target *target, Region area, const uint8_t background[4]);
// Of the layers that the bound one has, keeps drawing and clearing to those that are allowed.
void target_allow_layers(Layers all, Layers allowed);
// Puts the finished picture in `resolved`.
void target_resolve(const Target *target, Region area);

// What is drawn over the whole of an area, with no mesh: creases, the ground grid and the
// environment.
#pragma once

#include "draw/creases.h"
#include "draw/draw_list.h"
#include "render/copies.h"
#include "render/targets.h"

typedef enum {
    EFFECT_CREASES,
    EFFECT_SMOOTH_CREASES,
    EFFECT_GRID,
    EFFECT_BACKDROP,
    EFFECT_BLURRED_BACKDROP,
    EFFECT_COUNT
} Effect;

// Zeroed is empty. Each part is made on first use.
typedef struct {
    GLuint programs[EFFECT_COUNT];
    GLuint framebuffer, vertex_array;
} Effects;

void effects_clear(Effects *effects);

// The layers that a target needs for its creases to be found. The ids' serves as scratch.
enum { CREASE_LAYERS = WITH_ID | WITH_DEPTH | WITH_NORMAL };

// From the depths and normals in `drawn`, which covers all that `wanted` can see, into the layer
// of normals.
bool effects_find_creases(Effects *effects, const Target *target, const Creases *creases,
                          Region drawn, Region wanted, Error *error);

// Into the colours of the target that is bound, behind what is drawn there.
bool effects_draw_grid(Effects *effects, const DrawList *list, Error *error);
// The same, before any shape is drawn there.
bool effects_draw_environment(Effects *effects, Copies *copies, const DrawList *list, Error *error);

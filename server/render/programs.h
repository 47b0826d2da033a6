// The shader program for each kind of batch, compiled on first use. A CPU rasteriser pays for the
// branches that it does not take, so each kind has a variant with only the features that it uses.
#pragma once

#include <epoxy/gl.h>

#include "draw/draw_list.h"

// So many of a batch's lights are unrolled in lighting.glsl; the rest are looped over.
enum { FIRST_LIGHT_COUNT = 8 };

// NULL if the material has none there, or if this kind of batch would not read it.
const Texture *texture_in_use(const DrawState *state, TextureSlot slot);

// Whether its program has a second output, for how much of each channel it hides.
bool is_glass(const DrawState *state);

typedef struct Programs Programs;

Programs *programs_new(bool software, size_t most);
void programs_free(Programs *programs);

// 0 if the driver refuses it. It lasts until the next trim.
GLuint programs_get(Programs *programs, const DrawList *list, const DrawState *state, Error *error);
// Deletes all but the `most` that were last used.
void programs_trim(Programs *programs);

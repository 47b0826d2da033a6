// Gives the device the section planes of a batch. section.glsl is the other half.
#pragma once

#include "render/programs.h"

// For the program in use. It is called for every batch of a list that has a section.
void clipping_bind(GLuint program, const DrawList *list, const DrawState *state);
// After the last of them.
void clipping_end(void);

// Makes a program of files in shaders/.
#pragma once

#include <epoxy/gl.h>

#include "base/error.h"

enum { MOST_STAGE_FILES = 12 };

// The files of each stage, in order and without ".glsl". A stage that has none is left out.
typedef struct {
    const char *vertex[MOST_STAGE_FILES], *geometry[MOST_STAGE_FILES], *fragment[MOST_STAGE_FILES];
} Stages;

// `definitions` go before each stage. 0 if the driver refuses it.
GLuint compile_program(const char *definitions, const Stages *stages, Error *error);

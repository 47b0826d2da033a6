// The scene in which `diorama serve MODEL` opens its model. It is the same one each time, unless
// that would lose somebody's work.
#pragma once

#include "cli/model_import.h"

// Returns its name, which the caller frees, or NULL.
char *model_scene_open(Local *local, const ModelFiles *files, const ModelFlags *flags,
                       Error *error);

// Finds the model among the supplied files, and inside their archives if need be.
#pragma once

#include "formats/reader/source.h"

// Sets `source->main`. `wanted` is a model, an archive to choose within, or NULL. If it fails
// because there are several, it adds their names to `choices`, which borrows them from the source.
bool choice_make(Source *source, const char *wanted, Model *model, GPtrArray *choices,
                 Error *error);

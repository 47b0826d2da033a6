// The fields of a model that hold distances in world units, which no transform changes.
#pragma once

#include "base/json_text.h"

// Appends to an open list the `set` ops that make the nodes that a reader's `ops` add look the same
// under a group of that scale: for lights, fog, cameras and levels of detail.
void distances_write_scaled(GString *out, JsonText ops, double scale);

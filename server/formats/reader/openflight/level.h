// OpenFlight's levels of detail. Each has a range of its own, where a `lod` node has one list.
#pragma once

#include "formats/reader/openflight/face.h"

bool bead_is_level(const Bead *bead);

// Makes one `lod` node of the first bead, which is a level, and of those after it that are other
// levels of the same thing. Returns how many it took.
size_t levels_add(const Scope *scope, Bead *const *beads, size_t count, Setting setting,
                  size_t parent);

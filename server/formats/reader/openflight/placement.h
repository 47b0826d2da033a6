// Where an OpenFlight bead stands: its matrix, its copies, and the pose of a degree of freedom.
#pragma once

#include "formats/reader/openflight/scope.h"

// Whether it has a matrix of its own.
bool placement_moves(const Bead *bead);

// Writes the bead's `matrix` field, if it needs one.
void placement_put(const Scope *scope, const Bead *bead, GString *fields);

// If the bead is replicated, adds the `instances` node that it is to go under. Else it gives
// `parent`.
size_t placement_add_copies(const Scope *scope, const Bead *bead, size_t parent);

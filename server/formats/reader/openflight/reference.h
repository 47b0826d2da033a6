// OpenFlight's instances and external references. What either names is added once, and linked
// from then on. One that cannot be followed is a warning.
#pragma once

#include "formats/reader/openflight/scope.h"

void reference_add_instance(const Scope *scope, const Bead *bead, size_t parent);
void reference_add_external(const Scope *scope, const Bead *bead, size_t parent);

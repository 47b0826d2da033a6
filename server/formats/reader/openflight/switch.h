// OpenFlight's switches, and the groups whose children are the frames of an animation.
#pragma once

#include "formats/reader/openflight/face.h"

bool bead_is_switch(const Bead *bead);
void switch_add(const Scope *scope, const Bead *bead, Setting setting, size_t parent);

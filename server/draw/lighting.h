// A snapshot's lamps as the shaders take them.
#pragma once

#include "draw/draw_list.h"

// The global lamps and those of `scope`, which may be NULL; or the studio rig. `order` tells this
// set from the snapshot's others by its content. The caller frees `lights`.
Lighting lighting_new(const Snapshot *snapshot, const LightScope *scope, const Camera *camera,
                      uint64_t *order);

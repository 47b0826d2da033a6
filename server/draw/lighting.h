// A snapshot's lamps as the shaders take them.
#pragma once

#include "draw/draw_list.h"

// In the camera's space, the level direction in which the middle of the environment's image lies.
Vec3 lighting_front(const Snapshot *snapshot, const Camera *camera);

// The studio rig and the global lamps, as `scope`, which may be NULL, changes them. `frames` is
// that of a Placed in the scope. `order` tells this set from the snapshot's others by its content.
// The caller frees `lights`.
Lighting lighting_new(const Snapshot *snapshot, const LightScope *scope, const Affine *frames,
                      const Camera *camera, uint64_t *order);

// How near the nearest surface was at each pixel of a region. Immutable, and safe on any thread.
#pragma once

#include "draw/footprint.h"

typedef struct Depths Depths;

// `values` is the depth buffer, as floats in rows from the top. This takes over the reference.
Depths *depths_new(const Camera *camera, Region region, GBytes *values);
// Both accept NULL.
Depths *depths_retain(const Depths *depths);
void depths_release(const Depths *depths);

const Camera *depths_camera(const Depths *depths);

// False only if, at the centre of every pixel of the region that it may cover, something is nearer.
bool depths_let_through(const Depths *depths, const Footprint *footprint);

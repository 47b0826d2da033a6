// How far off the nearest surface was at each pixel of a picture. Immutable, and safe on any
// thread.
#pragma once

typedef struct Depths Depths;

// Both accept NULL.
Depths *depths_retain(const Depths *depths);
void depths_release(const Depths *depths);

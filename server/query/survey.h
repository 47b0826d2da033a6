// Counts and bounds of what part of a scene draws.
#pragma once

#include "flat/flat.h"

// What some subtrees drew at one revision. Any thread may measure and free it.
typedef LIST(Volume *) Drawn;

// Main thread only. No record may lie below another, unless only bounds are wanted.
Drawn drawn_below(Flat *flat, const Records *tops);
void drawn_free(Drawn *drawn);

// Quick, but too large around shapes that are turned off the axes.
Box drawn_loose_bounds(const Drawn *drawn);

typedef struct {
    size_t instances;
    size_t elements[TOPOLOGY_TRIANGLES + 1]; // by topology, counting every instance
    size_t bytes;                            // of meshes and images, each counted once
    Box bounds;                              // tight
} Survey;

// May read whole meshes, which is work for the pool.
Survey drawn_survey(const Drawn *drawn);

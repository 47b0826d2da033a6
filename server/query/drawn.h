// What part of a scene draws, and its bounds.
#pragma once

#include "flat/find.h"

// What some subtrees drew at one moment. Any thread may measure and free it.
typedef LIST(Volume *) Drawn;

// Main thread only. An item that lies below several of them comes once.
Drawn drawn_below(Flat *flat, const Occurrences *tops);
// The same for ids and paths. Those that lead nowhere are passed over.
Drawn drawn_named(Flat *flat, const NodeRefs *tops);
void drawn_free(Drawn *drawn);

// A new reference to one tree that holds it all; NULL if there is nothing.
Volume *drawn_tree(const Drawn *drawn);

// Quick, but too large around shapes that are turned off the axes.
Box drawn_loose_bounds(const Drawn *drawn);
// May read whole meshes, which is work for the pool.
Box drawn_tight_bounds(const Drawn *drawn);
// Likewise: the greatest dot product of one of its points with `direction`, or minus infinity.
double drawn_reach(const Drawn *drawn, Vec3 direction);

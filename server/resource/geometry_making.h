// What the files that make a Geometry share. Each has a ResourceKind of its own, so that keys of
// different kinds never meet.
#pragma once

#include "resource/geometry.h"

// The `clear` of each of those kinds.
void geometry_clear(void *self);

// For one that is being cleared.
void geometry_withdraw_order(Geometry *geometry);

// Completes a geometry whose mesh is set, and returns it.
Geometry *geometry_finish(Geometry *geometry);
// The same, taking over a mesh from a MeshBuilder.
Geometry *geometry_finish_built(Geometry *geometry, Mesh mesh);

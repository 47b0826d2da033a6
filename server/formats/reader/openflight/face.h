// OpenFlight's faces, meshes and light points.
#pragma once

#include "formats/reader/openflight/batch.h"

// What a face takes from the beads above it.
typedef struct {
    Record object; // the nearest, or empty
    double lift;   // of the face that it lies on, in metres
} Setting;

// Adds the bead's own geometry to `batches`, and returns the setting of its subfaces.
Setting face_add(const Scope *scope, const Bead *bead, Setting setting, Batches *batches);

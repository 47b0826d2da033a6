// From the layers that the device drew to what a client gets, in rows from the top. Any thread.
#pragma once

#include "draw/camera.h"
#include "flat/visit.h"
#include "image/inset.h"

// `drawn` numbers all that was submitted, part by part and tile by tile. `ids` numbers just the
// instances that show, in the order in which they first do, and `identities` is cut down to match.
// `ids` and `labels` may be NULL.
void unpack_ids(const Inset *drawn, Identities *identities, uint32_t *ids, uint32_t *labels);

// Infinity where nothing is drawn.
void unpack_depths(const Inset *drawn, float *depths);

// Three for each pixel, in world space. Zero where nothing is drawn.
void unpack_normals(const Inset *drawn, const Camera *camera, float *normals);

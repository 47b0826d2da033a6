// Cuts the regions of a picture along its tiles, and puts their pixels together again.
#pragma once

#include "base/list.h"
#include "image/inset.h"
#include "render/readback.h"

// What one tile has of one region.
typedef struct {
    Region tile, region;
    size_t part;
} Tessera;

typedef LIST(Tessera) Tesserae;

// Outside `covered` there is only background, so nothing is drawn there. The tiles depend on the
// picture's size and `tile_side` alone. The caller frees the list.
Tesserae tesserae_cut(Region picture, const Regions *regions, Region covered, int tile_side);

// One layer. Zeroed is empty.
typedef struct {
    Regions regions;
    Inset parts[MOST_REGIONS];
    Readback *readbacks[MOST_REGIONS]; // of a part that is one tessera, and is used where it lands
} Mosaic;

// False if there is no memory for it.
bool mosaic_plan(Mosaic *mosaic, const Regions *regions, Region covered, const Tesserae *tesserae);
// Takes over the readback.
void mosaic_place(Mosaic *mosaic, const Tessera *tessera, Readback *readback);
void mosaic_clear(Mosaic *mosaic);

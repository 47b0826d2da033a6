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

// Zeroed is empty.
typedef struct {
    LIST(Tessera) tesserae;
    Regions regions;
    Inset parts[MOST_REGIONS];
    Readback *readbacks[MOST_REGIONS]; // of a part that is one tessera, and is used where it lands
} Mosaic;

// Outside `covered` there is only background, so nothing is drawn there. The tiles depend on the
// picture's size and `tile_side` alone.
bool mosaic_plan(Mosaic *mosaic, Region picture, const Regions *regions, Region covered,
                 int tile_side, Error *error);
// Takes over the readback.
void mosaic_place(Mosaic *mosaic, const Tessera *tessera, Readback *readback);
void mosaic_clear(Mosaic *mosaic);

// Draws some layers of one camera's picture, tile by tile and pass by pass: culled on the pool, and
// drawn on the render thread. A picture takes one sitting, and more for its aids and outlines.
#pragma once

#include "draw/passes.h"
#include "render/prepare.h"
#include "render/render_thread.h"
#include "stream/mosaic.h"
#include "stream/picture.h"

// What the sittings of one picture share.
typedef struct {
    Pool *pool;
    Lane lane;
    RenderThread *thread;
    bool moving;
    const atomic_bool *cancelled;
    PictureCost *cost; // each adds to it
    Error *error;      // of the one that failed
    uint64_t resets;   // of the device, before the first began
} Workshop;

typedef struct Sitting {
    Tile tile; // the one being drawn

    // The owner sets these, and the tile's `canvas` and `keeps`. The rest starts as zero.
    const Workshop *workshop;
    const Snapshot *snapshot;
    Camera camera;
    Purpose purpose;
    Regions regions; // with none, the whole
    Region covered;  // nothing is drawn outside it
    Grid grid;
    Hindsight hindsight;                                // borrowed
    void (*finished)(struct Sitting *sitting, bool ok); // on any thread, once
    void *data;

    // What came of it: the mosaic of each layer, or else the tile's `kept`.
    Mosaic mosaics[LAYER_COUNT];
    Hindsight learnt;
    bool depends_on_eye; // it met a level of detail or a billboard, and had the purpose's `eye`

    Tesserae tesserae;
    size_t tesserae_drawn;
    Passes passes;  // of the tessera being drawn
    DrawList list;  // of the pass being drawn
    Depths *depths; // that its passes have drawn so far
    Shortfall shortfall;
} Sitting;

// Call on the pool.
void sitting_start(Sitting *sitting);
// Once it has finished, or if it is zeroed. It leaves it zeroed.
void sitting_clear(Sitting *sitting);

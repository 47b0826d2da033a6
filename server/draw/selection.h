// One walk of a snapshot, which finds what is worth drawing and in how much detail.
#pragma once

#include "draw/cull.h"
#include "draw/depths.h"
#include "draw/draw_list.h"
#include "geometry/numbering.h"

// Work is counted in triangles. An instance takes as long as this many more.
enum { INSTANCE_WORK = 32 };

typedef struct {
    // What to look for.
    const Snapshot *snapshot;
    const Frustum *frustum;
    const Purpose *purpose;
    Pool *pool; // with it, meshes are simplified, and those that lack detail have it ordered

    // Each of these may be NULL.
    const Depths *depths; // what they hide is passed over
    Numbering *taken;     // so is what is here; it gains what is found
    ListBuilder *builder; // gains what is found

    // Unless this is 0, the walk goes from near to far, and stops once it has found more work.
    size_t budget;

    // What it found.
    size_t work, items;
    bool depends_on_eye; // of the purpose
} Quest;

// Finds what writes depth, and so can hide other things. False if it ran out of budget.
bool select_hiders(Quest *quest);
// Finds the rest: what is blended or on top.
bool select_overlays(Quest *quest);
// Both, in one walk and in no order. There can be no depths.
bool select_all(Quest *quest);

// The draw lists of one region of a picture.
//
// An exact picture has one, of everything in view. So has a light moving one. A heavy one is
// simplified, and drawn in passes: first what the last frame's depths would have let through, or
// else the nearest things; then whatever the depths drawn so far let through. Only depth drawn for
// this picture ever rules anything out, so nothing visible is missed.
#pragma once

#include "draw/selection.h"

typedef struct {
    const Snapshot *snapshot;
    const Camera *camera;
    Region tile, region;
    Purpose purpose;

    // For a moving picture.
    Pool *pool;
    size_t pass_work;      // drawing this much takes about as long as one more pass
    bool simplifies;       // true from the start, or once it has proved heavy
    const Depths *earlier; // may be NULL

    // Zero at first.
    Numbering taken;
    size_t count, work, items;
    bool depends_on_eye; // of the purpose
    bool is_finished;    // the last list has been given
} Passes;

// `depths` are those that the lists so far have drawn, so NULL at first.
DrawList passes_next(Passes *passes, const Depths *depths);
void passes_clear(Passes *passes);

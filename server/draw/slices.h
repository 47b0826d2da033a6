// Cuts a draw list into slices of bounded work, between which the device can serve others. Drawn
// one after another, they give exactly the list's pixels.
#pragma once

#include "draw/draw_list.h"

// Where the next slice starts. Zeroed is the list's start.
typedef struct {
    size_t batch, command;
    uint32_t instance, index;
} Bookmark;

// It has its own batches and commands, and borrows the rest. `pixel_work` is how many triangles
// take as long as one pixel under one light. A slice exceeds `work` only if one element does.
DrawList slice_next(const DrawList *list, Bookmark *bookmark, double work, double pixel_work);
void slice_clear(DrawList *slice);

static inline bool slices_are_done(const DrawList *list, const Bookmark *bookmark) {
    return bookmark->batch == list->batches.count;
}

// The section planes of a view or a render. Zeroed, it has none. Main thread only.
#pragma once

#include "flat/cutaway.h"

typedef struct {
    Section section;
    CapStore *store;
    Snapshot *whole, *cut; // what it last took and gave, so that moving the camera costs nothing
} Clip;

void clip_set(Clip *clip, const Section *section, Resources *resources);
// For one that has been copied.
void clip_retain(const Clip *clip);
void clip_clear(Clip *clip);

// Takes over a reference, and gives one to what is left of that snapshot.
Snapshot *clip_apply(Clip *clip, Snapshot *whole);

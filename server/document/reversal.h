// Takes back one step, for undo and redo. Main thread only.
#pragma once

#include "document/history.h"

typedef struct {
    bool is_gone;          // the step is no longer kept, or has been taken back meanwhile
    GString *ops;          // the list that takes it back
    GHashTable *conflicts; // the set of ids where that would destroy later work
} Reversal;

// Reads the history from the step on. The reversal lasts for the callback, which comes later, and
// holds for the scene as it stands then.
void reversal_plan(Ledger *ledger, const char *actor, const UndoStep *step,
                   void (*done)(void *data, Reversal *reversal, const Error *error), void *data);

// The ops, made to fit the places that others' edits have shifted.
WireOps reversal_ops(Reversal *reversal);

// Adds to the conflicts the nodes of the op at which applying those failed.
void reversal_blame(Reversal *reversal, const Scene *scene, const Error *error);

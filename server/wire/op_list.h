// Applies a JSON list of ops. Reading them is most of the work, so a long list is read on several
// threads, a stretch at a time, while the main thread lends a hand and changes nothing.
#pragma once

#include "base/pool.h"
#include "scene/edit.h"

typedef LIST(JsonText) OpTexts;

typedef struct {
    JsonText ops; // a list
    // As in WireSource.
    Asset *attachment;
    GHashTable *allowed;
    // May change or refuse each op, just before it is applied. May be NULL.
    bool (*adapt)(void *data, const Scene *scene, Op *op, Error *error);
    void *data;
    const OpTexts *split; // the list's entries, if another thread has found them already
} WireOps;

// On failure the edit must be rolled back.
bool wire_apply_ops(Edit *edit, Pool *pool, const WireOps *ops, Error *error);

// Applies a JSON list of ops. Reading them is most of the work, so a long list is read on several
// threads, a stretch at a time, while the main thread lends a hand and changes nothing.
#pragma once

#include "base/pool.h"
#include "scene/edit.h"

// On failure the edit must be rolled back. `attachment` may be NULL.
bool wire_apply_ops(Edit *edit, Pool *pool, Asset *attachment, JsonText ops, Error *error);

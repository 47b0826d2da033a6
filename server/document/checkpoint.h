// A scene at one revision, as the ops that make it, in pieces that can be applied one at a time.
#pragma once

#include "document/journal.h"
#include "scene/scene.h"

// Notes the scene as it is now, and writes it out on the pool. `done` may take the rows, and `size`
// is that of their JSON.
void checkpoint_make(Journal *journal, Scene *scene, uint64_t rev,
                     void (*done)(void *data, Rows *pieces, size_t size), void *data);

// One client's jobs for the pool. A lane gets only as many at a time as it has threads, so that
// others' jobs never wait behind a flood of them. Main thread only.
#pragma once

#include "base/pool.h"

typedef struct Chores Chores;

Chores *chores_new(Pool *pool, Loop *loop);
// Every `done` must have been called.
void chores_free(Chores *chores);

// Runs `work` on the pool, in its turn, and then `done` from the loop.
void chores_add(Chores *chores, Lane lane, TaskFunction work, TaskFunction done, void *data);

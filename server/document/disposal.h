// Frees a large scene in slices, between the main thread's other work.
#pragma once

#include "base/pool.h"
#include "flat/flat.h"

// Takes over both. A small scene is gone when it returns, as is any without a loop. The slices are
// errands of the pool.
void dispose_of(SceneRemains scene, FlatRemains flat, Pool *pool, Loop *loop);

// Pixels to JPEG and PNG, with settings chosen for speed. Safe on any thread.
#pragma once

#include <stdatomic.h>

#include "base/pool.h"
#include "image/inset.h"

// One baseline JPEG, made in strips by this thread and the idle ones of `lane`. Alpha is ignored.
// `quality` is libjpeg's, from 1 to 100.
GBytes *encode_jpeg(const Inset *picture, int quality, Pool *pool, Lane lane, Error *error);

// With `transparent`, the pixels' colours are multiplied by their alpha, and the file's are not.
// Without, alpha is ignored. It gives up, with an error, soon after `cancelled` is set. On
// one machine the same pixels always give the same bytes.
GBytes *encode_png(const Inset *picture, bool transparent, Pool *pool, Lane lane,
                   const atomic_bool *cancelled, Error *error);

// Writes what a scene shows as binary glTF 2.0. docs/exporting.md says what that keeps.
#pragma once

#include <stdatomic.h>

#include "flat/flat.h"

#define GLB_FORMAT "glb"

// All that the file is made from. It is immutable, but only the main thread makes and frees it.
typedef struct GlbSource GlbSource;

// `top` is a record of the Flat. It keeps its appearance, and not the transforms above it.
GlbSource *glb_source_new(Flat *flat, const Record *top);
void glb_source_free(GlbSource *source);

// Adds a new string to `warnings` for each kind of thing that glTF cannot hold. Safe on any thread.
// NULL on failure, as when `cancelled` is set meanwhile.
GBytes *glb_write(const GlbSource *source, const atomic_bool *cancelled, GPtrArray *warnings,
                  Error *error);

// Ever fewer elements that stand for a patch.
#pragma once

#include "geometry/detail.h"
#include "geometry/owners.h"
#include "geometry/patch.h"

typedef struct {
    PackedMesh *mesh; // the caller's to free; it has vertices that it does not use
    Stray stray;
} Coarsened;

typedef struct Coarsener Coarsener;

// Borrows the patch, which must be welded. Positions that the owners show to be shared are held
// still; they may be NULL.
Coarsener *coarsener_new(const PackedMesh *patch, Layout layout, const Owners *owners);
void coarsener_free(Coarsener *coarsener);

// About that many, if its seams allow, and all within `room`. Each step must ask for fewer.
Coarsened coarsener_step(Coarsener *coarsener, size_t elements, const Box *room);

// At most `points`, evenly spread, and some more along outlines.
Coarsened coarsen_points(const PackedMesh *patch, VertexFormat format, size_t points);

// Fewer elements over some of a patch's own vertices.
#pragma once

#include "geometry/detail.h"
#include "geometry/patch.h"

typedef struct {
    uint32_t *indices; // the caller's to g_free
    size_t index_count;
    Stray stray;
} Coarsened;

// About `triangles`, if the seams of its UVs and colours allow. The patch must be welded.
Coarsened coarsen_triangles(const PackedMesh *patch, VertexFormat format, size_t triangles,
                            bool keep_border);

// At most `points`, evenly spread.
Coarsened coarsen_points(const PackedMesh *patch, VertexFormat format, size_t points);

// How far a simplified patch strays from the original: in shape, and in the shading, colours and
// UVs that meshoptimizer does not look at.
#pragma once

#include "geometry/detail.h"
#include "geometry/fans.h"

// A look is the vertices that differ only in their normals.
typedef struct {
    const uint32_t *vertices, *looks; // of each corner
    size_t corner_count;
} Corners;

typedef struct {
    const PackedMesh *patch;
    VertexFormat format;
    size_t look_count;
    const Fans *wedges; // the vertices of each look
    Corners fine, coarse;
} Simplification;

Stray stray_measure(const Simplification *simplification);

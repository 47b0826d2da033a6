// Shading normals for triangles that came without any.
#pragma once

#include "base/list.h"
#include "geometry/mesh.h"

typedef struct {
    float normal[3];
    uint32_t source; // the mesh's vertex, for everything else
} ShadedVertex;

typedef LIST(ShadedVertex) ShadedVertices;

// `corners` holds three of the mesh's vertices for each triangle, and is rewritten to index the
// result. Triangles that touch at a position are smoothed there, whatever their indices, unless
// they differ by more than the crease angle.
ShadedVertices normals_generate(const Mesh *mesh, uint32_t *corners, size_t corner_count,
                                double crease_degrees);

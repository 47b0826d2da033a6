// Gives simplified triangles the normals, UVs, colours and faces of the mesh that they came from.
#pragma once

#include "geometry/simplify.h"

// In the source's own space. A list is empty if the source has no such array.
typedef struct {
    LIST(float) positions, normals, uvs, uvs2;
    LIST(uint8_t) colors, opacities, face_colors;
    LIST(uint32_t) indices;
    LIST(uint32_t) faces; // for each triangle, a face of the source that it stands for
} Dressed;

Dressed dress(const Welded *welded, const Coarse *coarse);
void dressed_clear(Dressed *dressed);

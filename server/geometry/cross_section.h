// The faces that a plane leaves where it cuts through solids.
#pragma once

#include "geometry/half_space.h"
#include "geometry/solids.h"

// Triangles in z = 0 of a frame, which face its +Z: out of the half space.
typedef struct {
    HalfSpace half;
    Affine frame;
    LIST(float) positions;
    LIST(uint32_t) indices;
} CrossSection;

// An empty one, with its origin near that point. The normal must not be zero.
CrossSection cross_section_new(HalfSpace half, Vec3 near);

// Adds the section of one solid, on vertices of its own. False if it is too tangled to fill.
bool cross_section_add(CrossSection *section, const Solids *solids, const Solid *solid);

// Scales it to an area of 1, and the frame the other way. False if it has no area.
bool cross_section_normalize(CrossSection *section);

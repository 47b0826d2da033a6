// How far what is left of a skin strays from it, in shape, shading and UVs, as one length. A view
// takes the coarsest form in which that length is under a pixel.
#pragma once

#include "geometry/detail.h"
#include "geometry/matches.h"

// A stray of one pixel is whichever of these comes first. The usual one, a root mean square, bounds
// the picture's noise, and the worst keeps any one feature from going.
#define USUAL_SHIFT 0.3
#define WORST_SHIFT 2.0
// A blot is a difference of colour, in full scales, times the distance over which it builds up. So
// the larger it is, the fainter it must be.
#define USUAL_BLOT 0.37
#define WORST_BLOT 0.4
// The difference that a normal makes by turning a radian.
#define TURN_DIFFERENCE 0.6

// `fitted` are the vertices that the coarse triangles will have.
Stray stray_measure(const Matches *matches, const Collapse *collapse, const uint8_t *fitted);

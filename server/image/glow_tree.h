// The light of a panorama, gathered into a quadtree on each face of a cube, so that a reflection
// can add up all of it: the near parts finely, and the far ones in bulk.
//
// Nothing is sampled at random, and each cell knows where its light is centred. So a small sun
// counts once in every sum, at its full strength and in its true place.
#pragma once

#include "image/image.h"

// The size of the image that a tree is made from.
enum { GLOW_WIDTH = 1024, GLOW_HEIGHT = 512 };

typedef struct GlowTree GlowTree;

// The caller g_frees it.
GlowTree *glow_tree_new(const Radiance *image);

// The mean radiance in the lobe of a GGX surface that is seen square on, and faces the place (u, v)
// of the image. `alpha` is the square of its roughness.
void glow_tree_reflect(const GlowTree *tree, float u, float v, float alpha, float rgb[3]);

// The distinct surfaces of a subtree that can be simplified: all but text, inlines' contents and
// meshes that deform.
#pragma once

#include "query/drawn.h"

// Any thread may read one.
typedef struct {
    Geometry *geometry;
    Array *groups; // the choices of its face materials, or NULL
    Vec3 stretch;  // from its mesh to the top's frame, as by affine_stretch, at the most
    double drawn;  // how many times, where there is no camera
    size_t number;
} Surface;

typedef struct {
    LIST(Surface *) all;
    GHashTable *distinct; // the same as a set, by geometry and groups
    GHashTable *of_node;  // until the next edit
    double other_triangles;
    Drawn drawn; // with the top's own transform
    Affine own;  // that transform
} Surfaces;

// Main thread only. The subtree must have passed unfolding_check_subtree.
Surfaces surfaces_below(Scene *scene, const Node *top);
void surfaces_clear(Surfaces *surfaces);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Surfaces, surfaces_clear)

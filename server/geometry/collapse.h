// Simplifies a skin by moving points onto their neighbours, the cheapest first.
//
// meshoptimizer's simplifier sees positions alone, so it would smear normals and colours, and it
// cannot move the points of a faceted mesh at all.
#pragma once

#include "geometry/quadrics.h"

typedef struct {
    const Skin *skin;
    Quadrics *quadrics;
    uint32_t *corners; // the vertices of the triangles that are left
    size_t corner_count;
    uint8_t *kinds;  // of each point
    double estimate; // of the most that its shape has moved
    struct Move *moves;
} Collapse;

// Borrows the skin. The points that are `held` never move; it may be NULL.
Collapse collapse_new(const Skin *skin, const bool *held);
void collapse_clear(Collapse *collapse);

// Goes on to about that many triangles, if borders and seams allow.
void collapse_to(Collapse *collapse, size_t triangles);

// Whether it is neither held nor on a border.
bool collapse_is_inner(const Collapse *collapse, uint32_t point);

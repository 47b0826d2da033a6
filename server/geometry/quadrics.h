// What it would cost to move a skin's vertices onto others: Garland and Heckbert's quadrics for its
// shape, and Hoppe's for its attributes. Costs are squares of lengths, like those of a stray.
#pragma once

#include "geometry/skin.h"

typedef struct Quadrics Quadrics;

// Borrows the skin.
Quadrics *quadrics_new(const Skin *skin);
void quadrics_free(Quadrics *quadrics);

// Makes it dear to move the edge from that corner of the patch to the next, even within a plane.
void quadrics_hold_edge(Quadrics *quadrics, uint32_t corner, double weight);

// Both take vertices. The first is for the whole point, and the second for that one vertex.
double quadrics_shape_cost(const Quadrics *quadrics, uint32_t from, uint32_t to);
double quadrics_surface_cost(const Quadrics *quadrics, uint32_t from, uint32_t to);

// `to` then answers for what `from` stood for. Merging the same again adds nothing.
void quadrics_merge(Quadrics *quadrics, uint32_t from, uint32_t to);

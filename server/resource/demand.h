// What making a mesh would take, known before anything is allocated for it.
#pragma once

#include "resource/geometry.h"

// All zero if the mesh is there already, or there would be none.
typedef struct {
    uint64_t key; // the same for the same mesh
    size_t triangles, bytes;
    const void *basis; // a new reference to a resource that the key relies on, or NULL
} Demand;

// Each takes the arguments of the `geometry_from_` function of the same name.
Demand demand_of_primitive(Resources *resources, const Primitive *primitive);
Demand demand_of_text(Resources *resources, Font *font, const char *text, TextAlign align,
                      TextBody body);

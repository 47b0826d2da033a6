// The buffers that hold meshes. Small meshes share one, which grows, so that a single call can
// draw any of them in any order. A large mesh has one to itself.
#pragma once

#include <epoxy/gl.h>

#include "base/error.h"
#include "render/ranges.h"

typedef struct {
    GLuint buffer; // changes when it grows
    size_t size;
    Ranges free;
} Slab;

// Zeroed is empty, and it is empty again once every place has been released.
typedef struct {
    GList *shared; // more than one only when they are full
    size_t bytes;
} Slabs;

typedef struct {
    Slab *slab;
    Range range;
} SlabPlace;

bool slabs_reserve(Slabs *slabs, size_t size, SlabPlace *place, Error *error);
void slabs_release(Slabs *slabs, SlabPlace place);

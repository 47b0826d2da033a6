// Places on a skin, each with the nearest place on what is left of it.
#pragma once

#include "base/list.h"
#include "geometry/collapse.h"

typedef struct {
    uint32_t vertices[3];
    Vec3 weights;
} SkinPlace;

typedef struct {
    SkinPlace fine, coarse;
    double area;         // that it stands for
    double width;        // of the widest fine triangle there, across its longest edge
    bool has_one_normal; // a vertex on a crease has several
} Match;

typedef struct {
    LIST(Match) all;
    // The other way: from a place on each coarse triangle, which may span a gap or a hole.
    LIST(Match) back;
    double vanished; // the area of the pieces of which nothing is left
} Matches;

Matches matches_find(const Collapse *collapse);
void matches_clear(Matches *matches);

// As skin_read.
static inline Vec3 skin_read_at(const Skin *skin, const uint8_t *vertices, const SkinPlace *place,
                                VertexFormat attribute) {
    Vec3 sum = VEC3(0, 0, 0);
    for (int i = 0; i < 3; i++) {
        sum = vec3_along(sum, skin_read(skin, vertices, place->vertices[i], attribute),
                         place->weights.at[i]);
    }
    return sum;
}

// What is left lies inside a curved surface, since its points are on it. This gives the skin's
// vertices with the inner points moved, within `room`, to where the triangles fit it best. The
// caller must g_free them.
uint8_t *matches_fit(const Matches *matches, const Collapse *collapse, const Box *room);

// The triangles, lines and points of a shape, as Coin makes them from its state and bindings.
#pragma once

#include "formats/reader/inventor/walk.hpp"

namespace inventor {

struct Vertex {
    SbVec3f position, normal;
    SbColor color;
    SbVec2f uv; // from the image's top left
    float opacity = 1;
};

constexpr float VARYING_OPACITY = -1;

struct Primitives {
    ShapeKind kind = SHAPE_MESH;
    // Kept apart by opacity, or VARYING_OPACITY, since a scene sorts shapes but not their faces.
    std::map<float, std::vector<Vertex>> by_opacity;
};

// Has Coin report to the walk's `primitives`.
void primitives_listen(Walk &walk);

// None, with a warning, if the shape is faulty.
Primitives primitives_of(Walk &walk, SoNode *shape);

// indices.cpp: Coin trusts a shape's counts and indices. This mends what it can in the shape and in
// the state, and gives false, with a warning, if the shape cannot be drawn.
bool make_safe(Walk &walk, SoNode *shape);
// Says nothing in a child that a switch passes over, which often only holds a DEF for later.
void warn_of_shape(Walk &walk, const SoNode *shape, const char *fault);

// nurbs.cpp: Coin needs an OpenGL context for these.
bool is_nurbs(SoNode *shape);
// The profiles in the state, which trim a surface or bevel a text.
std::vector<std::vector<SbVec2f>> profile_outlines(Walk &walk);
// Vertices with no colour or normal, for the `kind` that it sets.
std::vector<Vertex> tessellate_nurbs(Walk &walk, SoNode *shape, ShapeKind &kind);

} // namespace inventor

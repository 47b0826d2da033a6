// The built-in shapes at unit size. A node's size is a scale on these, so all sizes share a mesh.
#pragma once

#include "geometry/mesh_builder.h"

typedef enum {
    PRIMITIVE_BOX,      // sides of 1
    PRIMITIVE_PLANE,    // sides of 1, facing +Z
    PRIMITIVE_SPHERE,   // radius 1
    PRIMITIVE_CYLINDER, // radius 1, height 1 along Y
    PRIMITIVE_CONE,     // the same, with its tip at the top
    PRIMITIVE_DISK,     // radius 1, facing +Z
} PrimitiveKind;

// Has no padding, since it is hashed.
typedef struct {
    PrimitiveKind kind;
    int slices, stacks, caps;
    float hole; // a disk's inner radius, from 0 and under 1
} Primitive;

// The counts of its vertices and elements, with no arrays. A box and a plane count as nothing.
Mesh primitive_size(const Primitive *primitive);

// The caller frees it with `built_mesh_free`.
Mesh primitive_build(const Primitive *primitive);

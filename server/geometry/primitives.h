// The built-in shapes at unit size. A node's size is a scale on these, so all sizes share a mesh.
#pragma once

#include "base/list.h"
#include "geometry/mesh.h"

typedef enum {
    PRIMITIVE_BOX,      // sides of 1
    PRIMITIVE_PLANE,    // sides of 1, facing +Z
    PRIMITIVE_SPHERE,   // radius 1
    PRIMITIVE_CYLINDER, // radius 1, height 1 along Y
    PRIMITIVE_CONE,     // the same, with its tip at the top
} PrimitiveKind;

// Has no padding, since it is hashed.
typedef struct {
    PrimitiveKind kind;
    int slices, stacks, caps;
} Primitive;

// The caller g_frees the mesh's positions, normals, uvs and indices.
Mesh primitive_build(const Primitive *primitive);

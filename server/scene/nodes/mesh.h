#pragma once

#include "scene/node_type.h"

enum {
    MESH_POSITIONS = NODE_OWN,
    MESH_INDICES,
    MESH_NORMALS,
    MESH_COLORS,
    MESH_OPACITIES,
    MESH_UVS,
    MESH_UVS2,
    MESH_FACE_SIZES,
    MESH_FACE_COLORS,
    MESH_FACE_MATERIALS,
};

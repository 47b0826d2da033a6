#pragma once

#include "scene/node_type.h"

enum {
    CAMERA_PROJECTION = NODE_OWN,
    CAMERA_FOV,
    CAMERA_HEIGHT,
    CAMERA_NEAR,
    CAMERA_FAR,
    CAMERA_INTRINSICS,
};

enum { PROJECTION_PERSPECTIVE, PROJECTION_ORTHOGRAPHIC };

// A view's own camera takes the same fields. CAMERA_FIELD gives the one with that index.
extern const Field CAMERA_FIELDS[CAMERA_INTRINSICS + 1 - NODE_OWN];
#define CAMERA_FIELD(index) (&CAMERA_FIELDS[(index)-NODE_OWN])

// What the node is seen through in place of its `fov`, or NULL.
const Intrinsics *camera_node_intrinsics(const FieldSet *fields);

// Zero stands for automatic.
bool camera_check_depths(double near, double far, Error *error);

// A geometry in a pose. Each pose is a geometry of its own, so whatever draws, picks or measures
// one needs to know nothing of deformation, and equal poses of one mesh are held once.
#pragma once

#include "geometry/deform.h"
#include "resource/geometry.h"

enum {
    RIG_MORPH_POSITIONS,
    RIG_MORPH_NORMALS,
    RIG_JOINT_INDICES,
    RIG_JOINT_WEIGHTS,
    RIG_ROLE_COUNT,
};

// The arrays of a Rig. Each is NULL, or agrees with the geometry and the pose.
typedef struct {
    const Array *arrays[RIG_ROLE_COUNT];
} RigSource;

// A new reference. `rest` must come from geometry_from_arrays, and is itself the result if there is
// no room for another copy of its vertices.
Geometry *geometry_deformed(Resources *resources, Geometry *rest, const RigSource *source,
                            const RigPose *pose);

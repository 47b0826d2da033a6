// Moves vertices by morph targets and then by joints, with glTF's formulas.
#pragma once

#include "base/list.h"
#include "geometry/mesh.h"

// What can move a mesh's vertices, as borrowed arrays. Any may be NULL.
typedef struct {
    const float *morph_positions, *morph_normals; // each target's displacements in turn
    const uint32_t *joint_indices;
    const float *joint_weights;
    size_t influences; // how many of those a vertex has
} Rig;

typedef struct {
    Affine matrix; // from the vertices as given to where this joint puts them
    double share;  // 1, or 0 to leave the joint out
} JointPose;

typedef LIST(JointPose) JointPoses;

typedef struct {
    SPAN_OF(double) morph_weights; // one for each target, or none
    JointPoses joints;             // one for each joint that the rig names, or none
} RigPose;

// Positions count from `origin`, so that floats are enough far from zero.
typedef struct {
    float *positions, *normals;
    Vec3 origin;
} Vertices;

// Deforms them in place. `normals` may be NULL. A vertex's weights are scaled to add up to 1, and
// no joint moves one that has none. A position that overflows becomes not a number.
void deform_vertices(Vertices *vertices, size_t count, const Rig *rig, const RigPose *pose);

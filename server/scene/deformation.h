// Morph targets and skins: the fields that end the table of each `deformable` type, and what they
// do to its geometry.
#pragma once

#include "geometry/deform.h"
#include "scene/scene.h"

// clang-format off
#define DEFORMATION_FIELDS                                                                         \
    {"morph_positions", FIELD_POINTS,                                                              \
     "Morph targets, one after another. Each has an x, y, z displacement for every vertex.",       \
     .size = 3},                                                                                   \
    {"morph_normals", FIELD_POINTS, "The same for normals, if there are any.", .size = 3},         \
    {"morph_weights", FIELD_NUMBERS,                                                               \
     "How much of each morph target is added to the vertices. By default none of any."},           \
    {"joints", FIELD_NODES,                                                                        \
     "The nodes, of any type, that carry the vertices with them, after any morph.",                \
     .fixed = true},                                                                               \
    {"inverse_bind_matrices", FIELD_POINTS,                                                        \
     "16 numbers for each joint, column-major, that take the positions to that joint's frame. By " \
     "default the identity.", .size = 16},                                                         \
    {"joint_indices", FIELD_INDICES,                                                               \
     "For each vertex in turn, places in joints. Every vertex has equally many.", .size = 1},      \
    {"joint_weights", FIELD_POINTS,                                                                \
     "The weight of each of joint_indices, 0 or more. A vertex's are scaled to add up to 1.",      \
     .size = 1}
// clang-format on

// The ids of its joints; NULL if it has none. The fields may be of any type.
const GPtrArray *deformation_joints(const FieldSet *fields);
// Whether it has joints or morph targets. The fields may be of any type.
bool deformation_is_present(const FieldSet *fields);

// Checks that those fields agree with each other, and with the arrays that they move.
bool deformation_check(const FieldSet *fields, const GeometrySource *source, Error *error);
// For a type's `warn`.
void deformation_warn(const Scene *scene, const Node *node, GPtrArray *warnings);

// A new reference to `rest` in the pose. `frames` has each joint's frame within the shape's own.
Geometry *deformation_apply(const FieldSet *fields, Geometry *rest, const JointPoses *frames);

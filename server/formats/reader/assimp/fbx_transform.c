// The transform of an FBX node.

#include "formats/reader/assimp/fbx.h"

enum { SCALE_AFTER_TURN, WHOLE_MATRIX, WITHOUT_PARENTS_SCALE };

static const char *const MOTION_NAMES[FBX_MOTIONS] = {"Lcl Translation", "Lcl Rotation",
                                                      "Lcl Scaling"};

FbxMotion fbx_motion_of(FbxText property) {
    FbxMotion motion = 0;
    while (motion < FBX_MOTIONS && !fbx_text_is(property, MOTION_NAMES[motion])) {
        motion++;
    }
    return motion;
}

static Vec3 vector_of(const FbxObject *node, const char *name, double fallback) {
    Vec3 vector;
    for (size_t axis = 0; axis < 3; axis++) {
        vector.at[axis] = fbx_property(node->record, name, axis, fallback);
    }
    return vector;
}

static int choice_of(const FbxObject *node, const char *name, int count) {
    double choice = fbx_property(node->record, name, 0, 0);
    return choice >= 0 && choice < count ? (int)choice : 0;
}

static const int AXIS_ORDERS[][3] = {{0, 1, 2}, {0, 2, 1}, {1, 2, 0},
                                     {1, 0, 2}, {2, 0, 1}, {2, 1, 0}};

static Affine rotation_of(Vec3 degrees, int order) {
    Affine rotation = AFFINE_IDENTITY;
    for (size_t i = 0; i < 3; i++) {
        int axis = AXIS_ORDERS[order][i];
        double quaternion[4];
        quaternion_from_axis(AFFINE_IDENTITY.axes[axis], degrees.at[axis], quaternion);
        Affine turn = affine_compose(VEC3(0, 0, 0), quaternion, VEC3(1, 1, 1));
        rotation = affine_multiply(&turn, &rotation);
    }
    return rotation;
}

static Vec3 times(Vec3 a, Vec3 b) {
    return VEC3(a.x * b.x, a.y * b.y, a.z * b.z);
}

// A scale of 0 cannot be undone, and is left as it is.
static Vec3 undone(Vec3 scale) {
    return VEC3(scale.x != 0 ? 1 / scale.x : 1, scale.y != 0 ? 1 / scale.y : 1,
                scale.z != 0 ? 1 / scale.z : 1);
}

void fbx_read_rig(FbxObject *node, const FbxObject *parent) {
    for (FbxMotion motion = 0; motion < FBX_MOTIONS; motion++) {
        node->pose.at[motion] = vector_of(node, MOTION_NAMES[motion], motion == FBX_SCALING);
    }
    FbxRig *rig = &node->rig;
    *rig = (FbxRig){vector_of(node, "RotationOffset", 0),
                    vector_of(node, "RotationPivot", 0),
                    vector_of(node, "ScalingOffset", 0),
                    vector_of(node, "ScalingPivot", 0),
                    rotation_of(vector_of(node, "PreRotation", 0), 0),
                    .order = choice_of(node, "RotationOrder", G_N_ELEMENTS(AXIS_ORDERS)),
                    .parent_scale = VEC3(1, 1, 1),
                    .inherited_scale = VEC3(1, 1, 1)};
    Affine post_rotation = rotation_of(vector_of(node, "PostRotation", 0), 0);
    affine_invert(&post_rotation, &rig->post_rotation);
    int inheritance = choice_of(node, "InheritType", WITHOUT_PARENTS_SCALE + 1);
    if (inheritance != WHOLE_MATRIX && parent->record) {
        rig->parent_scale = times(parent->rig.inherited_scale, parent->pose.at[FBX_SCALING]);
        rig->inherited_scale =
            inheritance == SCALE_AFTER_TURN ? rig->parent_scale : parent->rig.inherited_scale;
    }
}

Affine fbx_transform(const FbxRig *rig, const FbxPose *pose) {
    Affine turn = rotation_of(pose->at[FBX_ROTATION], rig->order);
    turn = affine_multiply(&turn, &rig->post_rotation);
    turn = affine_multiply(&rig->pre_rotation, &turn);

    // The origin is scaled about one pivot, and then turned about the other.
    Vec3 scale = pose->at[FBX_SCALING];
    Vec3 scaled = vec3_add(rig->scaling_offset,
                           vec3_sub(rig->scaling_pivot, times(scale, rig->scaling_pivot)));
    Vec3 turned = vec3_add(rig->rotation_pivot,
                           affine_direction(&turn, vec3_sub(scaled, rig->rotation_pivot)));
    Affine local = {
        .origin = vec3_add(vec3_add(pose->at[FBX_TRANSLATION], rig->rotation_offset), turned)};
    for (size_t axis = 0; axis < 3; axis++) {
        local.axes[axis] = vec3_scale(times(turn.axes[axis], undone(rig->parent_scale)),
                                      scale.at[axis] * rig->inherited_scale.at[axis]);
    }
    return local;
}

Affine fbx_geometric_transform(const FbxObject *node) {
    Affine turn = rotation_of(vector_of(node, "GeometricRotation", 0), 0);
    Affine scale = affine_scaling(vector_of(node, "GeometricScaling", 1));
    turn.origin = vector_of(node, "GeometricTranslation", 0);
    return affine_multiply(&turn, &scale);
}

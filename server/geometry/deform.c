#include "geometry/deform.h"

#include "base/limits.h"

static void morph(float *restrict values, size_t count, const float *targets, const RigPose *pose) {
    for (size_t target = 0; values && targets && target < pose->morph_weights.count; target++) {
        float weight = (float)pose->morph_weights.items[target];
        if (weight == 0) {
            continue;
        }
        for (size_t i = 0; i < count; i++) {
            values[i] += weight * targets[target * count + i];
        }
    }
}

// The weighted mean of the joints that move a vertex. False if none does.
static bool blend_joints(const Rig *rig, const JointPoses *joints, size_t vertex, Affine *blend) {
    Affine sum = {0};
    double total = 0;
    for (size_t i = vertex * rig->influences; i < (vertex + 1) * rig->influences; i++) {
        const JointPose *joint = &joints->items[rig->joint_indices[i]];
        double weight = rig->joint_weights[i] * joint->share;
        if (weight > 0) {
            sum = (Affine){{vec3_along(sum.axes[0], joint->matrix.axes[0], weight),
                            vec3_along(sum.axes[1], joint->matrix.axes[1], weight),
                            vec3_along(sum.axes[2], joint->matrix.axes[2], weight)},
                           vec3_along(sum.origin, joint->matrix.origin, weight)};
            total += weight;
        }
    }
    if (total == 0) {
        return false;
    }
    *blend = (Affine){{vec3_scale(sum.axes[0], 1 / total), vec3_scale(sum.axes[1], 1 / total),
                       vec3_scale(sum.axes[2], 1 / total)},
                      vec3_scale(sum.origin, 1 / total)};
    return true;
}

static void store(float *values, Vec3 v) {
    for (int axis = 0; axis < 3; axis++) {
        values[axis] = fabs(v.at[axis]) <= LIMIT_MAGNITUDE ? (float)v.at[axis] : NAN;
    }
}

// Joints may carry a mesh far away, and its origin goes along with the first vertex's.
static Vec3 carried_origin(const Vertices *vertices, const Rig *rig, const JointPoses *joints) {
    Affine blend = AFFINE_IDENTITY;
    if (joints->count > 0) {
        blend_joints(rig, joints, 0, &blend);
    }
    Vec3 origin = affine_point(&blend, vertices->origin);
    return vec3_length(origin) <= LIMIT_MAGNITUDE ? origin : vertices->origin;
}

void deform_vertices(Vertices *vertices, size_t count, const Rig *rig, const RigPose *pose) {
    morph(vertices->positions, count * 3, rig->morph_positions, pose);
    morph(vertices->normals, count * 3, rig->morph_normals, pose);
    Vec3 origin = carried_origin(vertices, rig, &pose->joints);
    for (size_t i = 0; i < count; i++) {
        Affine blend;
        bool moves = pose->joints.count > 0 && blend_joints(rig, &pose->joints, i, &blend);
        Vec3 point = vec3_add(vec3_from_floats(vertices->positions + 3 * i), vertices->origin);
        store(vertices->positions + 3 * i,
              vec3_sub(moves ? affine_point(&blend, point) : point, origin));
        if (vertices->normals) {
            Vec3 normal = vec3_from_floats(vertices->normals + 3 * i);
            store(vertices->normals + 3 * i,
                  moves ? affine_normal(&blend, normal) : vec3_unit(normal));
        }
    }
    vertices->origin = origin;
}

// Bakes morph targets and skins into a shape's vertices.

#include "formats/reader/gltf.h"

enum { JOINTS_PER_SET = 4 };

static void add_displacements(Gltf *gltf, Part accessor, double weight, Window window,
                              float *values) {
    g_autofree float *moves = values ? gltf_accessor_floats(gltf, accessor, 3, window) : NULL;
    for (size_t i = 0; moves && i < window.count * 3; i++) {
        values[i] += (float)weight * moves[i];
    }
}

static void apply_morphs(Gltf *gltf, Part primitive, Part weight, Window window, Shape *shape) {
    for (Part target = part_first(primitive, "targets"); target.json && weight.json;
         target = part_next(target), weight = part_next(weight)) {
        double amount = part_value(weight);
        if (amount == 0) {
            continue;
        }
        add_displacements(gltf, part_follow(target, "POSITION", TABLE_ACCESSORS), amount, window,
                          shape->attributes[ATTRIBUTE_POSITIONS]);
        add_displacements(gltf, part_follow(target, "NORMAL", TABLE_ACCESSORS), amount, window,
                          shape->attributes[ATTRIBUTE_NORMALS]);
        if (part_has(target, "COLOR_0") || part_has(target, "TEXCOORD_0")) {
            model_warn(gltf->model, "morphs of colours and UVs are left out");
        }
    }
}

// The weighted sum of the joints that move one vertex.
typedef struct {
    Affine sum;
    double weight;
} Blend;

static void blend_in(Blend *blend, const Affine *joint, double weight) {
    for (int axis = 0; axis < 3; axis++) {
        blend->sum.axes[axis] = vec3_along(blend->sum.axes[axis], joint->axes[axis], weight);
    }
    blend->sum.origin = vec3_along(blend->sum.origin, joint->origin, weight);
    blend->weight += weight;
}

// False if the primitive has no such set, or it is faulty.
static bool blend_in_set(Gltf *gltf, Part attributes, size_t set, const Pose *pose, Window window,
                         Blend *blends) {
    g_autofree char *joints_key = g_strdup_printf("JOINTS_%zu", set);
    g_autofree char *weights_key = g_strdup_printf("WEIGHTS_%zu", set);
    Part accessor = part_follow(attributes, joints_key, TABLE_ACCESSORS);
    g_autofree uint32_t *joints = gltf_accessor_integers(gltf, accessor, JOINTS_PER_SET, window);
    g_autofree float *weights = gltf_accessor_floats(
        gltf, part_follow(attributes, weights_key, TABLE_ACCESSORS), JOINTS_PER_SET, window);
    if (!joints || !weights) {
        return false;
    }
    for (size_t i = 0; i < window.count * JOINTS_PER_SET; i++) {
        if (weights[i] > 0) {
            if (joints[i] >= pose->joints.count) {
                return part_fail(accessor, "joint %u is out of range for a skin of %zu", joints[i],
                                 pose->joints.count);
            }
            blend_in(&blends[i / JOINTS_PER_SET], &pose->joints.items[joints[i]], weights[i]);
        }
    }
    return true;
}

static void store(float *values, Vec3 v) {
    for (int axis = 0; axis < 3; axis++) {
        values[axis] = (float)v.at[axis];
    }
}

static void apply_skin(Gltf *gltf, Part primitive, const Pose *pose, Window window, Shape *shape) {
    Blend *blends = g_new0(Blend, window.count);
    size_t set = 0;
    while (blend_in_set(gltf, part_object(primitive, "attributes"), set, pose, window, blends)) {
        set++;
    }
    float *positions = shape->attributes[ATTRIBUTE_POSITIONS];
    float *normals = shape->attributes[ATTRIBUTE_NORMALS];
    for (size_t i = 0; i < window.count; i++) {
        const Blend *blend = &blends[i];
        if (blend->weight == 0) {
            continue;
        }
        // Quantized weights do not quite add up to 1.
        Vec3 moved = affine_point(&blend->sum, vec3_from_floats(positions + 3 * i));
        store(positions + 3 * i, vec3_scale(moved, 1 / blend->weight));
        if (normals) {
            store(normals + 3 * i, affine_normal(&blend->sum, vec3_from_floats(normals + 3 * i)));
        }
    }
    g_free(blends);
}

void gltf_apply_pose(Gltf *gltf, Part primitive, const Pose *pose, Window window, Shape *shape) {
    apply_morphs(gltf, primitive, pose->first_weight, window, shape);
    if (pose->joints.count > 0) {
        apply_skin(gltf, primitive, pose, window, shape);
    }
}

#include "scene/deformation.h"

#include "resource/geometry_deformed.h"
#include "scene/nodes/instances.h"
#include "scene/warnings.h"

typedef enum {
    MORPH_POSITIONS,
    MORPH_NORMALS,
    MORPH_WEIGHTS,
    JOINTS,
    INVERSE_BIND_MATRICES,
    JOINT_INDICES,
    JOINT_WEIGHTS,
    ROW_COUNT,
} Row;

static const Field ROWS[ROW_COUNT] = {DEFORMATION_FIELDS};

static size_t first_row(const NodeType *type) {
    return NODE_OWN + type->fields.count - ROW_COUNT;
}

static bool has_any_row(const FieldSet *fields) {
    return fields->type->deformable && fields->mask >> first_row(fields->type) != 0;
}

static const Value *value_in(const FieldSet *fields, Row row) {
    return field_value(fields, first_row(fields->type) + row);
}

// An empty one counts as unset.
static const Array *array_in(const FieldSet *fields, Row row) {
    const Array *array = value_in(fields, row)->array;
    return array_count(array) > 0 ? array : NULL;
}

const GPtrArray *deformation_joints(const FieldSet *fields) {
    const GPtrArray *ids = has_any_row(fields) ? value_in(fields, JOINTS)->ids : NULL;
    return ids && ids->len > 0 ? ids : NULL;
}

bool deformation_is_present(const FieldSet *fields) {
    return has_any_row(fields) &&
           (deformation_joints(fields) || array_in(fields, MORPH_POSITIONS) ||
            array_in(fields, MORPH_NORMALS));
}

// Checks that it has a whole multiple of `each` numbers.
static bool check_multiple(const FieldSet *fields, Row row, size_t each, const char *unit,
                           Error *error) {
    size_t count = array_count(array_in(fields, row));
    return count == 0 || (each > 0 && count % each == 0) ||
           fail_field(error, ROWS[row].name, "%s has %zu numbers, which is no multiple of %zu, %s",
                      ROWS[row].name, count, each, unit);
}

static bool check_morphs(const FieldSet *fields, const GeometrySource *source, Error *error) {
    static const char UNIT[] = "the length of positions";
    size_t each = array_count(source->arrays[ARRAY_POSITIONS]);
    size_t positions = array_count(array_in(fields, MORPH_POSITIONS));
    size_t normals = array_count(array_in(fields, MORPH_NORMALS));
    if (!check_multiple(fields, MORPH_POSITIONS, each, UNIT, error) ||
        !check_multiple(fields, MORPH_NORMALS, each, UNIT, error)) {
        return false;
    }
    if (normals > 0 && array_count(source->arrays[ARRAY_NORMALS]) == 0) {
        return fail_field(error, "morph_normals", "morph_normals needs a mesh with normals");
    }
    if (normals > 0 && positions > 0 && normals != positions) {
        return fail_field(error, "morph_normals",
                          "morph_normals has %zu numbers, but morph_positions has %zu", normals,
                          positions);
    }
    const GArray *weights = value_in(fields, MORPH_WEIGHTS)->list;
    size_t targets = each > 0 ? MAX(positions, normals) / each : 0;
    return !weights || weights->len == 0 || weights->len == targets ||
           fail_field(error, "morph_weights",
                      "morph_weights has %u numbers, but there are %zu morph targets", weights->len,
                      targets);
}

static bool check_bindings(const Array *matrices, size_t joints, Error *error) {
    const char *name = ROWS[INVERSE_BIND_MATRICES].name;
    if (matrices && array_count(matrices) != joints * 16) {
        return fail_field(error, name, "%s has %zu numbers, but %zu joints need %zu", name,
                          array_count(matrices), joints, joints * 16);
    }
    for (size_t i = 0; i < array_count(matrices); i++) {
        if (!(fabs(array_at(matrices, i)) <= LIMIT_MAGNITUDE)) {
            return fail_field(error, name, "entry %zu of %s is not a number within %g of zero", i,
                              name, LIMIT_MAGNITUDE);
        }
    }
    return matrices_check_last_rows(matrices, name, error);
}

static bool check_weights(const Array *weights, size_t count, Error *error) {
    if (array_count(weights) != count) {
        return fail_field(error, "joint_weights",
                          "joint_weights has %zu numbers, but joint_indices has %zu",
                          array_count(weights), count);
    }
    for (size_t i = 0; i < count; i++) {
        double weight = array_at(weights, i);
        if (!(weight >= 0 && weight <= LIMIT_MAGNITUDE)) {
            return fail_field(error, "joint_weights",
                              "joint_weights must be from 0 to %g, but entry %zu is %g",
                              LIMIT_MAGNITUDE, i, weight);
        }
    }
    return true;
}

// With no joints the other arrays lie idle, so that unsetting one field takes a skin off.
static bool check_skin(const FieldSet *fields, size_t vertices, Error *error) {
    const GPtrArray *joints = deformation_joints(fields);
    const Array *indices = array_in(fields, JOINT_INDICES);
    if (!check_multiple(fields, JOINT_INDICES, vertices, "the count of vertices", error) ||
        !check_weights(array_in(fields, JOINT_WEIGHTS), array_count(indices), error)) {
        return false;
    }
    if (!joints) {
        return true;
    }
    if (!indices && vertices > 0) {
        return fail_field(error, "joint_indices", "joints needs joint_indices and joint_weights");
    }
    if (indices && indices->largest >= joints->len) {
        return fail_field(error, "joint_indices",
                          "joint_indices has %u, but there are only %u joints", indices->largest,
                          joints->len);
    }
    return check_bindings(array_in(fields, INVERSE_BIND_MATRICES), joints->len, error);
}

bool deformation_check(const FieldSet *fields, const GeometrySource *source, Error *error) {
    size_t vertices = array_count(source->arrays[ARRAY_POSITIONS]) / 3;
    return !has_any_row(fields) ||
           (check_morphs(fields, source, error) && check_skin(fields, vertices, error));
}

void deformation_warn(const Scene *scene, const Node *node, GPtrArray *warnings) {
    const GPtrArray *joints = deformation_joints(node->fields);
    for (guint i = 0; joints && i < joints->len; i++) {
        const Node *joint = scene_find(scene, joints->pdata[i]);
        g_autofree char *name = g_strdup_printf("joint %u", i);
        warn_unset(warnings, name, joints->pdata[i],
                   !joint                                 ? "does not exist"
                   : node->paths > 0 && joint->paths == 0 ? "is detached"
                                                          : NULL);
    }
}

static Affine binding_of(const Array *matrices, size_t joint) {
    double columns[16];
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
        columns[i] = array_at(matrices, joint * G_N_ELEMENTS(columns) + i);
    }
    return affine_from_columns(columns);
}

// None, if every joint is left out.
static JointPoses bind_joints(const FieldSet *fields, const JointPoses *frames) {
    const Array *matrices = array_in(fields, INVERSE_BIND_MATRICES);
    JointPoses joints = {0};
    bool any = false;
    LIST_EACH (frame, frames) {
        Affine binding = matrices ? binding_of(matrices, joints.count) : AFFINE_IDENTITY;
        list_push(&joints, (JointPose){affine_multiply(&frame->matrix, &binding), frame->share});
        any |= frame->share > 0;
    }
    joints.count = any ? joints.count : 0;
    return joints;
}

Geometry *deformation_apply(const FieldSet *fields, Geometry *rest, const JointPoses *frames) {
    RigPose pose = {.joints = bind_joints(fields, frames)};
    const GArray *weights = value_in(fields, MORPH_WEIGHTS)->list;
    for (guint i = 0; weights && i < weights->len; i++) {
        if (g_array_index(weights, double, i) != 0) {
            pose.morph_weights.items = &g_array_index(weights, double, 0);
            pose.morph_weights.count = weights->len;
        }
    }
    RigSource source = {{
        [RIG_MORPH_POSITIONS] = array_in(fields, MORPH_POSITIONS),
        [RIG_MORPH_NORMALS] = array_in(fields, MORPH_NORMALS),
        [RIG_JOINT_INDICES] = array_in(fields, JOINT_INDICES),
        [RIG_JOINT_WEIGHTS] = array_in(fields, JOINT_WEIGHTS),
    }};
    Geometry *geometry = pose.joints.count + pose.morph_weights.count > 0
                             ? geometry_deformed(rest->resource.owner, rest, &source, &pose)
                             : resource_retain(rest);
    list_free(&pose.joints);
    return geometry;
}

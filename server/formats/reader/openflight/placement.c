#include "formats/reader/openflight/placement.h"

#include "base/json_writer.h"
#include "base/limits.h"

// The records from here to there list the steps that the matrix was made by.
enum { FIRST_STEP_OPCODE = 76, LAST_STEP_OPCODE = 82 };
// Offsets in a degree of freedom. Each range is a minimum, a maximum, the value and a step.
enum {
    FRAME_AT = 16,
    TRANSLATION_ZYX_AT = 88,
    ROTATION_XYZ_AT = 184,
    SCALE_ZYX_AT = 280,
    RANGE_SIZE = 32,
    RANGE_VALUE_AT = 16,
};
// Creator writes this for each coordinate of a point that was never set.
#define UNSET_COORDINATE (-1e8)

static Record matrix_record(const Bead *bead) {
    Record matrix = bead_extra(bead, OPCODE_MATRIX);
    return record_part(matrix.size > 0 ? matrix : bead_extra(bead, OPCODE_GENERAL_MATRIX),
                       RECORD_HEAD, 16 * sizeof(float));
}

bool placement_moves(const Bead *bead) {
    return matrix_record(bead).size > 0;
}

// Its rows are our columns.
static Affine matrix_of(const Bead *bead) {
    Record rows = matrix_record(bead);
    return (Affine){{record_floats(rows, 0), record_floats(rows, 16), record_floats(rows, 32)},
                    record_floats(rows, 48)};
}

static int replications(const Bead *bead) {
    return placement_moves(bead) ? (int16_t)record_u16(bead_extra(bead, OPCODE_REPLICATE), 4) : 0;
}

static Vec3 frame_point(Record dof, size_t index, Vec3 fallback) {
    Vec3 point = record_doubles(dof, FRAME_AT + index * sizeof(double[3]));
    bool is_unset = point.x == UNSET_COORDINATE && point.y == point.x && point.z == point.x;
    return is_unset ? fallback : point;
}

// From its origin, a point on its X axis, and one in its XY plane.
static Affine frame_of(Record dof) {
    Vec3 origin = frame_point(dof, 0, VEC3(0, 0, 0));
    Vec3 x = vec3_unit(vec3_sub(frame_point(dof, 1, VEC3(1, 0, 0)), origin));
    Vec3 z = vec3_unit(vec3_cross(x, vec3_sub(frame_point(dof, 2, VEC3(0, 1, 0)), origin)));
    Affine frame = vec3_length(z) > 0 ? (Affine){{x, vec3_cross(z, x), z}} : AFFINE_IDENTITY;
    frame.origin = origin;
    return frame;
}

static double range_value(Record dof, size_t offset, size_t index) {
    return record_double(dof, offset + index * RANGE_SIZE + RANGE_VALUE_AT);
}

static Vec3 values_zyx(Record dof, size_t offset) {
    return VEC3(range_value(dof, offset, 2), range_value(dof, offset, 1),
                range_value(dof, offset, 0));
}

// In its own frame it scales, then yaws about Z, rolls about Y, pitches about X, and moves.
static Affine pose_of(Record dof) {
    Vec3 scale = values_zyx(dof, SCALE_ZYX_AT);
    Affine pose = vec3_length(scale) > 0 ? affine_scaling(scale) : AFFINE_IDENTITY;
    for (int axis = 2; axis >= 0; axis--) {
        double turn[4];
        quaternion_from_axis(AFFINE_IDENTITY.axes[axis], range_value(dof, ROTATION_XYZ_AT, axis),
                             turn);
        Affine rotation = affine_compose(VEC3(0, 0, 0), turn, VEC3(1, 1, 1));
        pose = affine_multiply(&rotation, &pose);
    }
    pose.origin = values_zyx(dof, TRANSLATION_ZYX_AT);
    Affine frame = frame_of(dof), into_frame;
    if (affine_equal(&pose, &AFFINE_IDENTITY) || !affine_invert(&frame, &into_frame)) {
        return pose;
    }
    pose = affine_multiply(&pose, &into_frame);
    return affine_multiply(&frame, &pose);
}

// In metres. False, with a warning, if a scene would refuse it.
static bool get_columns(const Scope *scope, Affine matrix, double columns[16]) {
    matrix.origin = vec3_scale(matrix.origin, scope->database->meters_per_unit);
    affine_to_columns(&matrix, columns);
    for (size_t i = 0; i < 16; i++) {
        if (!(fabs(columns[i]) <= LIMIT_MAGNITUDE)) {
            model_warn(scope->flight->model,
                       "transforms that are not numbers, or pass %g, are left out",
                       LIMIT_MAGNITUDE);
            return false;
        }
    }
    return true;
}

static void warn_of_bare_steps(const Scope *scope, const Bead *bead) {
    for (Opcode step = (Opcode)FIRST_STEP_OPCODE; step <= (Opcode)LAST_STEP_OPCODE; step++) {
        if (bead_extra(bead, step).size > 0) {
            model_warn(scope->flight->model, "transforms that have no matrix record are left out");
        }
    }
}

void placement_put(const Scope *scope, const Bead *bead, GString *fields) {
    Affine matrix = bead_opcode(bead) == OPCODE_DOF ? pose_of(bead->record) : AFFINE_IDENTITY;
    if (!placement_moves(bead)) {
        warn_of_bare_steps(scope, bead);
    } else if (replications(bead) <= 0) {
        Affine outer = matrix_of(bead);
        matrix = affine_multiply(&outer, &matrix);
    }
    double columns[16];
    if (!affine_equal(&matrix, &AFFINE_IDENTITY) && get_columns(scope, matrix, columns)) {
        json_put_numbers(fields, "matrix", columns, 16);
    }
}

// The original stays where it is, and each copy is one more matrix away.
size_t placement_add_copies(const Scope *scope, const Bead *bead, size_t parent) {
    int copies = replications(bead);
    if (copies <= 0) {
        return parent;
    }
    g_autoptr(GString) fields = g_string_new(NULL);
    Affine step = matrix_of(bead), place = AFFINE_IDENTITY;
    double columns[16];
    json_open_array(fields, "matrices");
    for (int copy = 0; copy <= copies && get_columns(scope, place, columns); copy++) {
        for (size_t i = 0; i < 16; i++) {
            json_put_number(fields, NULL, columns[i]);
        }
        place = affine_multiply(&step, &place);
    }
    json_close_array(fields);
    return model_add(scope->flight->model, "instances", parent, NULL, fields);
}

// The ways to spell a rotation and a matrix.
#include "scene/node_type.h"
#include "wire/forms.h"
#include "wire/read.h"

static const Field AXIS = {"axis", FIELD_VECTOR, .size = 3, .required = true};
static const Field DEGREES = {"degrees", FIELD_NUMBER, .required = true};
static const Field EULER = {"euler", FIELD_VECTOR, .size = 3, .required = true};
static const FieldTable BY_AXIS = FIELD_TABLE(&AXIS, &DEGREES);
static const FieldTable BY_EULER = FIELD_TABLE(&EULER);
static const FieldTable STEP =
    FIELD_TABLE(&COMMON_FIELDS[NODE_TRANSLATION], &COMMON_FIELDS[NODE_ROTATION],
                &COMMON_FIELDS[NODE_SCALE], &COMMON_FIELDS[NODE_MATRIX]);

static bool read_angles(JsonText text, double quaternion[4], Error *error) {
    bool by_euler = json_member(text, EULER.name).start != NULL;
    g_auto(Members) members = {0};
    if (!wire_read_members(NULL, by_euler ? BY_EULER : BY_AXIS, "key", text, &members, error)) {
        wire_blame_stray_key((const FieldTable[]){BY_AXIS, BY_EULER}, 2, text, error);
        return false;
    }
    Vec3 vector = vec3_from(members_get(&members, by_euler ? EULER.name : AXIS.name)->numbers);
    if (by_euler) {
        quaternion_from_euler(vector, quaternion);
        return true;
    }
    quaternion_from_axis(vector, members_get(&members, DEGREES.name)->number, quaternion);
    return vec3_length(vector) > 0 || fail(error, ERROR_INVALID, "axis must not be zero");
}

bool wire_read_rotation(const Field *field, JsonText text, double quaternion[4], Error *error) {
    if (json_is_object(text)) {
        bool ok = read_angles(text, quaternion, error);
        if (!ok) {
            error_prefix(error, "%s", field->name);
        }
        return ok;
    }
    if (!wire_read_numbers(field, "[x, y, z, w], {\"axis\", \"degrees\"} or {\"euler\"}", text, 4,
                           quaternion, error)) {
        return false;
    }
    Vec3 vector = vec3_from(quaternion);
    return isnormal(vec3_dot(vector, vector) + quaternion[3] * quaternion[3]) ||
           fail(error, ERROR_INVALID, "%s must not be zero; no rotation is [0, 0, 0, 1]",
                field->name);
}

static bool apply_step(JsonText text, Affine *matrix, Error *error) {
    g_auto(Members) members = {0};
    if (!json_is_object(text)) {
        return wire_refuse(&(Field){"it"}, "an object", text, error);
    }
    if (!wire_read_members(NULL, STEP, "key", text, &members, error)) {
        return false;
    }
    if (members_has(&members, "matrix")) {
        *matrix = affine_multiply(members_get(&members, "matrix")->matrix, matrix);
    }
    Affine step = affine_compose(vec3_from(members_get(&members, "translation")->numbers),
                                 members_get(&members, "rotation")->numbers,
                                 vec3_from(members_get(&members, "scale")->numbers));
    *matrix = affine_multiply(&step, matrix);
    // The product is stored and sent on as 16 numbers, so it must be valid as those.
    double columns[16];
    affine_to_columns(matrix, columns);
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
        if (!(fabs(columns[i]) <= LIMIT_MAGNITUDE)) {
            return fail(error, ERROR_INVALID, "it makes numbers beyond %g", LIMIT_MAGNITUDE);
        }
    }
    return true;
}

static bool read_steps(const Field *field, JsonText text, Affine *matrix, Error *error) {
    *matrix = AFFINE_IDENTITY;
    size_t index = 0;
    for (JsonCursor step = json_cursor(text); json_next(&step); index++) {
        if (!apply_step(step.value, matrix, error)) {
            error_prefix(error, "%s, step %zu", field->name, index);
            return false;
        }
    }
    return true;
}

bool wire_read_matrix(const Field *field, JsonText text, Affine *matrix, Error *error) {
    if (json_is_array(text)) {
        JsonCursor first = json_cursor(text);
        if (!json_next(&first) || json_is_object(first.value)) {
            return read_steps(field, text, matrix, error);
        }
    }
    double columns[16] = {0};
    if (!wire_read_numbers(field, "16 numbers, or a list of steps", text, 16, columns, error)) {
        return false;
    }
    *matrix = affine_from_columns(columns);
    // Matrices that were inverted in floats miss by about this much.
    const double slack = 1e-5;
    return fabs(columns[3]) + fabs(columns[7]) + fabs(columns[11]) + fabs(columns[15] - 1) <
               slack ||
           fail(error, ERROR_INVALID,
                "%s must have 0, 0, 0, 1 as its last row. It is column-major, so the translation "
                "is in entries 12 to 14; transpose it if it is row-major",
                field->name);
}

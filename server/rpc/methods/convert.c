// Points and poses from one node's frame to another's.
#include "flat/find.h"
#include "rpc/method.h"
#include "wire/node_ref.h"
#include "wire/write.h"

static const Field FROM = {"from", FIELD_JSON, "The frame that they are in. By default the world.",
                           .schema = "NodeRef", .nullable = true};
static const Field TO = {"to", FIELD_JSON, "The frame that is wanted. By default the world.",
                         .schema = "NodeRef", .nullable = true};
static const Field POINTS = {"points", FIELD_JSON, "Positions.", .schema = "Vectors"};
static const Field DIRECTIONS = {"directions", FIELD_JSON,
                                 "Vectors, which are turned and scaled but not moved.",
                                 .schema = "Vectors"};
static const Field POSE = {"pose", FIELD_MATRIX, "A frame, as a matrix or as steps."};

static bool refuse_overflow(const Field *param, Error *error) {
    return fail_field(error, param->name, "%s is scaled past the range of numbers", param->name);
}

static bool read_frame(const Call *call, const Field *param, Affine *world, Error *error) {
    const Document *document = call->document;
    JsonText text = call_get(call, param->name)->json;
    *world = AFFINE_IDENTITY;
    if (!text.start || (json_string_is(text, "world") && !scene_find(document->scene, "world"))) {
        return true;
    }
    g_auto(NodeRef) ref = {0};
    Occurrence found;
    if (!wire_read_node_ref(param->name, text, &ref, error) ||
        !flat_find_one(document->flat, &ref, &found, error)) {
        error_set_field(error, param->name);
        return false;
    }
    const char *id = list_last(&ref.steps)->id;
    if (!found.record) {
        return fail_field(error, param->name, "'%s' is detached, so it is nowhere in the world",
                          id);
    }
    if ((!ref.is_path && record_node(found.record)->paths != 1) ||
        !occurrence_world(&found, world, NULL)) {
        return fail_field(error, param->name,
                          "'%s' has several instances; give the path to one, with its entries", id);
    }
    return affine_is_finite(world) || refuse_overflow(param, error);
}

static bool write_vectors(const Call *call, const Field *param, const Affine *matrix,
                          Error *error) {
    static const char WANTED[] = "a list of [x, y, z]";
    JsonText list = call_get(call, param->name)->json;
    if (!list.start) {
        return true;
    }
    if (!json_is_array(list)) {
        return call_refuse(call, param->name, WANTED, error);
    }
    json_open_array(call->result, param->name);
    for (JsonCursor entry = json_cursor(list); json_next(&entry);) {
        Vec3 vector;
        if (!wire_read_numbers(param, WANTED, entry.value, 3, vector.at, error)) {
            error_set_field(error, param->name);
            return false;
        }
        vector = vec3_add(affine_direction(matrix, vector),
                          param == &POINTS ? matrix->origin : VEC3(0, 0, 0));
        if (!vec3_is_finite(vector)) {
            return refuse_overflow(param, error);
        }
        json_put_numbers(call->result, NULL, vector.at, 3);
    }
    json_close_array(call->result);
    return true;
}

static bool convert(Call *call, Error *error) {
    flat_advance(call->document->flat, moment_now());
    Affine from, to, matrix;
    if (!read_frame(call, &FROM, &from, error) || !read_frame(call, &TO, &to, error)) {
        return false;
    }
    if (!affine_invert(&to, &matrix)) {
        return fail_field(error, TO.name,
                          "that frame is scaled flat, so nothing has a place in it");
    }
    matrix = affine_multiply(&matrix, &from);
    if (!affine_is_finite(&matrix)) {
        return refuse_overflow(&TO, error);
    }
    call_put_rev(call, call->document);
    wire_write_matrix(call->result, "matrix", &matrix);
    if (call_has(call, POSE.name)) {
        Affine pose = affine_multiply(&matrix, call_get(call, POSE.name)->matrix);
        if (!affine_is_finite(&pose)) {
            return refuse_overflow(&POSE, error);
        }
        wire_write_matrix(call->result, POSE.name, &pose);
    }
    return write_vectors(call, &POINTS, &matrix, error) &&
           write_vectors(call, &DIRECTIONS, &matrix, error);
}

const Method METHOD_CONVERT = {
    .name = "node.convert",
    .doc = "Takes points, directions or a pose from a node's frame or the world to another.",
    .role = ROLE_VIEWER,
    .params = FIELD_TABLE(&PARAM_SCENE, &FROM, &TO, &POINTS, &DIRECTIONS, &POSE),
    .result = "Converted",
    .run = convert,
    .looks = true,
};

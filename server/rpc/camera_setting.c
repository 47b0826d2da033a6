#include "rpc/camera_setting.h"

#include "scene/nodes/camera.h"
#include "wire/node_ref.h"

const Field PARAM_CAMERA = {"camera", FIELD_JSON,
                            "By default the root's active camera, else one that frames the scene.",
                            .schema = "CameraChoice", .nullable = true};

static const Field POSITION = {"position", FIELD_VECTOR, .size = 3, .required = true};
static const Field TARGET = {"target", FIELD_VECTOR, .size = 3, .required = true};
static const Field UP = {"up", FIELD_VECTOR, .size = 3};
static const Field DIRECTION = {"direction", FIELD_VECTOR, .size = 3};
static const Field NODE = {"node", FIELD_JSON, .required = true};
static const Field FIT = {"fit", FIELD_JSON, .required = true};

#define LENS                                                                                       \
    &UP, CAMERA_FIELD(CAMERA_PROJECTION), CAMERA_FIELD(CAMERA_FOV), CAMERA_FIELD(CAMERA_NEAR),     \
        CAMERA_FIELD(CAMERA_FAR)

static const FieldTable CAMERA_KEYS[] = {
    [CAMERA_LOOKS_AT] = FIELD_TABLE(&POSITION, &TARGET, CAMERA_FIELD(CAMERA_HEIGHT), LENS),
    [CAMERA_IS_NODE] = FIELD_TABLE(&NODE),
    [CAMERA_FITS] = FIELD_TABLE(&FIT, &DIRECTION, LENS),
};

static bool read_direction(const Members *keys, const Field *key, Vec3 *direction, Error *error) {
    *direction = vec3_from(members_get(keys, key->name)->numbers);
    return !members_has(keys, key->name) || vec3_length(*direction) > 0 ||
           fail(error, ERROR_INVALID, "%s must not be zero", key->name);
}

static bool read_lens(const Members *keys, Viewpoint *viewpoint, Error *error) {
    viewpoint->orthographic = members_get(keys, "projection")->choice == PROJECTION_ORTHOGRAPHIC;
    viewpoint->fov = members_get(keys, "fov")->number;
    viewpoint->near = members_get(keys, "near")->number;
    viewpoint->far = members_get(keys, "far")->number;
    return camera_check_depths(viewpoint->near, viewpoint->far, error) &&
           read_direction(keys, &UP, &viewpoint->up, error);
}

static bool read_look_at(const Members *keys, Viewpoint *viewpoint, Error *error) {
    viewpoint->position = vec3_from(members_get(keys, POSITION.name)->numbers);
    viewpoint->target = vec3_from(members_get(keys, TARGET.name)->numbers);
    double distance = vec3_length(vec3_sub(viewpoint->position, viewpoint->target));
    // By default, what perspective would show at the target.
    viewpoint->height = members_has(keys, "height")
                            ? members_get(keys, "height")->number
                            : 2 * distance * tan(radians(viewpoint->fov) / 2);
    return distance > 0 || fail(error, ERROR_INVALID, "position and target must differ");
}

static bool read_fit(const Members *keys, CameraChoice *choice, Error *error) {
    return wire_read_node_refs(FIT.name, members_get(keys, FIT.name)->json, &choice->nodes,
                               error) &&
           read_direction(keys, &DIRECTION, &choice->viewpoint.target, error);
}

static bool read_choice(JsonText text, CameraChoice *choice, Error *error) {
    if (!json_is_object(text)) {
        return wire_refuse(&(Field){"it"}, "{\"position\", \"target\"}, {\"node\"} or {\"fit\"}",
                           text, error);
    }
    choice->kind = json_member(text, NODE.name).start  ? CAMERA_IS_NODE
                   : json_member(text, FIT.name).start ? CAMERA_FITS
                                                       : CAMERA_LOOKS_AT;
    g_auto(Members) keys = {0};
    if (!wire_read_members(NULL, CAMERA_KEYS[choice->kind], "key", text, &keys, error)) {
        return false;
    }
    if (choice->kind == CAMERA_IS_NODE) {
        list_push(&choice->nodes, (NodeRef){0});
        return wire_read_node_ref(NODE.name, members_get(&keys, NODE.name)->json,
                                  choice->nodes.items, error);
    }
    return read_lens(&keys, &choice->viewpoint, error) &&
           (choice->kind == CAMERA_FITS ? read_fit(&keys, choice, error)
                                        : read_look_at(&keys, &choice->viewpoint, error));
}

// An override may turn a switch to the camera. Most cameras need no such trial.
static bool check_camera(const ViewSettings *settings, Error *error) {
    if (camera_choice_check(settings->camera, &settings->flats, error)) {
        return true;
    }
    Trial trial = trial_begin(settings->flats.shown, settings->overrides);
    bool ok = camera_choice_check(settings->camera, &settings->flats, error);
    trial_end(&trial);
    return ok;
}

static bool blame_camera(Error *error) {
    error_prefix(error, "%s", PARAM_CAMERA.name);
    error_set_field(error, PARAM_CAMERA.name);
    return false;
}

bool settings_read_camera(const Call *call, CameraChoice **camera, Error *error) {
    JsonText text = call_get(call, PARAM_CAMERA.name)->json;
    *camera = text.start ? g_rc_box_new0(CameraChoice) : NULL;
    return !text.start || read_choice(text, *camera, error) || blame_camera(error);
}

bool settings_change_camera(const Call *call, ViewSettings *settings, Error *error) {
    camera_choice_release(settings->camera);
    return settings_read_camera(call, &settings->camera, error) &&
           (!settings->camera || check_camera(settings, error) || blame_camera(error));
}

void settings_write_shot(GString *out, const char *key, const Shot *shot) {
    const Viewpoint *viewpoint = &shot->viewpoint;
    json_open_object(out, key);
    json_put_numbers(out, POSITION.name, viewpoint->position.at, 3);
    json_put_numbers(out, TARGET.name, viewpoint->target.at, 3);
    json_put_numbers(out, UP.name, shot->camera.up.at, 3);
    json_put_string(out, "projection",
                    CAMERA_FIELD(CAMERA_PROJECTION)->choices[viewpoint->orthographic]);
    json_put_number(out, viewpoint->orthographic ? "height" : "fov",
                    viewpoint->orthographic ? viewpoint->height : viewpoint->fov);
    json_put_number(out, "near", shot->camera.near);
    json_put_number(out, "far", shot->camera.far);
    double view[16], projection[16];
    camera_matrices(&shot->camera, view, projection);
    json_put_numbers(out, "view_matrix", view, G_N_ELEMENTS(view));
    json_put_numbers(out, "projection_matrix", projection, G_N_ELEMENTS(projection));
    json_close_object(out);
}

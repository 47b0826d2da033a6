#include "rpc/settings.h"

#include <inttypes.h>

const Field PARAM_WIDTH = {"width", FIELD_INTEGER, "In device pixels.",
                           RANGE_LIMITED(1, LIMIT_IMAGE_SIDE), .initial.number = 1280};
const Field PARAM_HEIGHT = {"height", FIELD_INTEGER, "In device pixels.",
                            RANGE_LIMITED(1, LIMIT_IMAGE_SIDE), .initial.number = 720};
const Field PARAM_BACKGROUND = {"background", FIELD_JSON,
                                "A colour, or \"transparent\". By default the root's.",
                                .schema = "Color", .nullable = true};

ViewSettings settings_default(const Document *document) {
    return (ViewSettings){(int)PARAM_WIDTH.initial.number,
                          (int)PARAM_HEIGHT.initial.number,
                          {flat_retain(document->flat), flat_retain(document->flat)},
                          .tolerance = {.jpeg = true, .adaptive = true}};
}

static bool read_background(const Call *call, ViewSettings *settings, Error *error) {
    static const Field COLOR = {"background", FIELD_COLOR};
    JsonText text = call_get(call, COLOR.name)->json;
    g_autofree char *word = json_read_string(text);
    settings->backdrop = !text.start ? BACKDROP_OF_SCENE
                         : word && g_ascii_strcasecmp(word, "transparent") == 0
                             ? BACKDROP_TRANSPARENT
                             : BACKDROP_COLOR;
    Value color = {0};
    if (settings->backdrop == BACKDROP_COLOR &&
        !wire_read_value(NULL, &COLOR, text, &color, error)) {
        error_set_field(error, COLOR.name);
        return false;
    }
    settings->background = vec3_from(color.color.rgb);
    value_release(&COLOR, &color);
    return true;
}

static bool read_side(const Call *call, const Field *param, bool is_view, int *side, Error *error) {
    const Limits *limits = call->server->options.limits;
    uint64_t most = is_view ? limits->view_side : limits->render_side;
    *side = call_names(call, param->name) ? (int)call_get(call, param->name)->number : *side;
    if ((uint64_t)*side <= most) {
        return true;
    }
    error_set(error, ERROR_LIMIT, "%s may be %" PRIu64 " at most (the limit %s), not %d",
              param->name, most, is_view ? "view_side" : "render_side", *side);
    error_set_field(error, param->name);
    return false;
}

bool settings_read(Call *call, bool is_view, ViewSettings *settings, Error *error) {
    settings->viewpoint_generation = 0;
    return read_side(call, &PARAM_WIDTH, is_view, &settings->width, error) &&
           read_side(call, &PARAM_HEIGHT, is_view, &settings->height, error) &&
           subset_read(call, settings, error) && clip_read(call, settings, error) &&
           overlay_settings_read(call, settings, error) &&
           (!call_names(call, PARAM_CAMERA.name) ||
            settings_change_camera(call, settings, error)) &&
           (!call_names(call, PARAM_BACKGROUND.name) || read_background(call, settings, error));
}

#include "rpc/settings.h"

static const Field SAMPLES = {"samples", FIELD_INTEGER,
                              "1 turns antialiasing off; any more gives 4 a pixel.",
                              .range = {1, 1024}, .initial.number = 4};
static const Field OUTPUTS = {"outputs", FIELD_JSON, "What to make. There is only color.",
                              .schema = "Outputs"};

static bool check_outputs(const Call *call, Error *error) {
    JsonText list = call_get(call, OUTPUTS.name)->json;
    if (!list.start) {
        return true;
    }
    size_t count = 0;
    bool known = json_is_array(list);
    for (JsonCursor output = json_cursor(list); known && json_next(&output); count++) {
        known = json_string_is(output.value, "color");
    }
    return (known && count > 0) || call_refuse(call, OUTPUTS.name, "[\"color\"]", error);
}

static void on_done(void *data, const PictureResult *result) {
    Call *call = data;
    if (result->image) {
        json_open_object(call->result, "outputs");
        json_open_object(call->result, "color");
        json_put_string(call->result, "format", "png");
        json_put_number(call->result, "offset", 0);
        json_put_number(call->result, "size", (double)g_bytes_get_size(result->image));
        json_close_object(call->result);
        json_close_object(call->result);
        call->result_attachment = g_bytes_ref(result->image);
    }
    call_finish(call, result->image ? NULL : &result->error);
}

static bool render(Call *call, Error *error) {
    Flat *flat = call->document->flat;
    g_auto(ViewSettings) settings = settings_default();
    if (!settings_read(call, flat, false, &settings, error) || !check_outputs(call, error)) {
        return false;
    }
    Shot shot = view_settings_shot(&settings, flat);
    json_put_number(call->result, "rev", (double)call->document->rev);
    json_put_number(call->result, "width", settings.width);
    json_put_number(call->result, "height", settings.height);
    settings_write_shot(call->result, "camera", &shot);
    PictureRequest request = view_settings_request(&settings, flat, &shot);
    request.antialiased = call_get(call, SAMPLES.name)->number > 1;
    request.asker = call->session;
    request.done = on_done;
    request.data = call;
    call_defer(call, false);
    call->picture = picture_start(call->server->pipeline, &request);
    return true;
}

const Method METHOD_RENDER = {
    .name = "scene.render",
    .doc = "One exact picture, as the reply's attachment.",
    .role = ROLE_VIEWER,
    .params = FIELD_TABLE(&PARAM_SCENE, SETTINGS_PARAMS, &SAMPLES, &OUTPUTS, &PARAM_IF_REV),
    .result = "Rendered",
    .run = render,
    .gives_attachment = true,
};

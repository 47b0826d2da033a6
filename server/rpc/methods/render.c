#include "rpc/paths.h"
#include "rpc/settings.h"

static const Field SAMPLES = {"samples", FIELD_INTEGER,
                              "1 turns antialiasing off; any more gives 4 a pixel.",
                              .range = {1, 1024}, .initial.number = 4};
static const Field OUTPUTS = {"outputs", FIELD_JSON, "What to make: color, the default, and id.",
                              .schema = "Outputs"};
static const Field TIME = {"time", FIELD_NUMBER,
                           "Show every animation, playing or not, as it is after playing so many "
                           "seconds from its start. By default they are as they are now.",
                           RANGE_NOT_NEGATIVE, .automatic = true};

// Numbers come before the PNG, so that they are aligned.
typedef enum { OUTPUT_ID, OUTPUT_COLOR, OUTPUT_COUNT } Output;

static const struct {
    const char *name, *format;
} OUTPUT_FORMS[OUTPUT_COUNT] = {{"id", "u32"}, {"color", "png"}};

typedef struct {
    Call *call;
    Look look;
    PictureRequest color;
    unsigned wanted; // a bit for each output that is yet to be made
} Rendering;

static bool read_outputs(const Call *call, unsigned *wanted, Error *error) {
    JsonText list = call_get(call, OUTPUTS.name)->json;
    *wanted = list.start ? 0 : 1U << OUTPUT_COLOR;
    bool known = json_is_array(list);
    for (JsonCursor entry = known ? json_cursor(list) : (JsonCursor){0};
         known && json_next(&entry);) {
        Output output = 0;
        while (output < OUTPUT_COUNT && !json_string_is(entry.value, OUTPUT_FORMS[output].name)) {
            output++;
        }
        known = output < OUTPUT_COUNT;
        *wanted |= 1U << output;
    }
    return !list.start || (known && *wanted) ||
           call_refuse(call, OUTPUTS.name, "a list of \"color\" and \"id\"", error);
}

static Output next_output(const Rendering *rendering) {
    return (Output)__builtin_ctz(rendering->wanted);
}

static void take_output(Rendering *rendering, const PictureResult *result) {
    Output output = next_output(rendering);
    GString *out = rendering->call->result;
    GBytes **attachment = &rendering->call->result_attachment;
    size_t offset = *attachment ? g_bytes_get_size(*attachment) : 0, size = 0;
    const uint8_t *bytes = g_bytes_get_data(result->image, &size);
    json_open_object(out, OUTPUT_FORMS[output].name);
    json_put_string(out, "format", OUTPUT_FORMS[output].format);
    json_put_number(out, "offset", (double)offset);
    json_put_number(out, "size", (double)size);
    if (output == OUTPUT_ID) {
        write_identities(out, "paths", rendering->look.top, &result->identities);
    }
    json_close_object(out);
    *attachment = !*attachment ? g_bytes_ref(result->image)
                               : g_byte_array_free_to_bytes(g_byte_array_append(
                                     g_bytes_unref_to_array(*attachment), bytes, (guint)size));
    rendering->wanted &= ~(1U << output);
}

static void start_output(Rendering *rendering);

static void on_done(void *data, const PictureResult *result) {
    Rendering *rendering = data;
    if (result->image) {
        take_output(rendering, result);
    }
    if (result->image && rendering->wanted) {
        start_output(rendering);
        return;
    }
    json_close_object(rendering->call->result);
    call_finish(rendering->call, result->image ? NULL : &result->error);
    look_clear(&rendering->look);
    g_free(rendering);
}

static void start_output(Rendering *rendering) {
    Call *call = rendering->call;
    const Camera *camera = &rendering->look.shot.camera;
    PictureRequest request =
        next_output(rendering) == OUTPUT_COLOR
            ? rendering->color
            : look_request_ids(&rendering->look, (Region){0, 0, camera->width, camera->height});
    request.asker = call->session;
    request.done = on_done;
    request.data = rendering;
    call->picture = picture_start(call->server->pipeline, &request);
}

static bool render(Call *call, Error *error) {
    g_auto(ViewSettings) settings = settings_default(call->document);
    Rendering rendering = {call};
    if (!settings_read(call, false, &settings, error) ||
        !read_outputs(call, &rendering.wanted, error)) {
        return false;
    }
    Moment moment = call_has(call, TIME.name) ? (Moment){call_get(call, TIME.name)->number, true}
                                              : moment_now();
    rendering.look = view_settings_look(&settings, moment);
    rendering.color = view_settings_request(&settings, &rendering.look);
    rendering.color.antialiased = call_get(call, SAMPLES.name)->number > 1;
    call_put_rev(call, call->document);
    json_put_number(call->result, "width", settings.width);
    json_put_number(call->result, "height", settings.height);
    settings_write_shot(call->result, "camera", &rendering.look.shot);
    json_open_object(call->result, "outputs");
    call_defer(call, false);
    start_output(g_memdup2(&rendering, sizeof rendering));
    return true;
}

const Method METHOD_RENDER = {
    .name = "scene.render",
    .doc = "One exact picture, as the reply's attachment.",
    .role = ROLE_VIEWER,
    .params = FIELD_TABLE(&PARAM_SCENE, SETTINGS_PARAMS, &SAMPLES, &OUTPUTS, &TIME, &PARAM_IF_REV),
    .result = "Rendered",
    .run = render,
    .looks = true,
    .gives_attachment = true,
};

#include <inttypes.h>

#include "rpc/paths.h"
#include "rpc/settings.h"
#include "stream/still.h"

static const Field SAMPLES = {"samples", FIELD_INTEGER,
                              "Of colour, for each pixel. 1 turns antialiasing off. More are "
                              "rounded up to a multiple of 4, and to 64 at most.",
                              .range = {1, 1024}, .initial.number = 4};
static const Field OUTPUTS = {
    "outputs", FIELD_JSON, "What to make, of color, depth, normal, id and label. By default color.",
    .schema = "Outputs"};
static const Field COLOR_FORMAT = {"color_format", FIELD_CHOICE,
                                   "A file, or four bytes for each pixel, in rows from the top.",
                                   CHOICES("png", "jpeg", "rgba8")};
static const Field TIME = {"time", FIELD_NUMBER,
                           "Show every animation, playing or not, as it is after playing so many "
                           "seconds from its start. By default they are as they are now.",
                           RANGE_NOT_NEGATIVE, .automatic = true};

static const struct {
    const char *name, *format;
} OUTPUT_FORMS[OUTPUT_COUNT] = {
    {"depth", "f32"}, {"normal", "f32"}, {"id", "u32"}, {"label", "u32"}, {"color"}};

typedef struct {
    Call *call;
    Look look;
    unsigned outputs;
    ColorFormat format;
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
           call_refuse(call, OUTPUTS.name,
                       "a list of \"color\", \"depth\", \"normal\", \"id\" and \"label\"", error);
}

static void write_output(const Rendering *rendering, const StillResult *result, Output output) {
    GString *out = rendering->call->result;
    json_open_object(out, OUTPUT_FORMS[output].name);
    json_put_string(out, "format",
                    output == OUTPUT_COLOR ? COLOR_FORMAT.choices[rendering->format]
                                           : OUTPUT_FORMS[output].format);
    json_put_number(out, "offset", (double)result->places[output].offset);
    json_put_number(out, "size", (double)result->places[output].size);
    if (output == OUTPUT_ID) {
        write_identities(out, "paths", rendering->look.top, &result->identities);
    }
    json_close_object(out);
}

static void on_done(void *data, const StillResult *result, const Error *error) {
    Rendering *rendering = data;
    Call *call = rendering->call;
    if (result) {
        json_open_object(call->result, "outputs");
        for (Output output = 0; output < OUTPUT_COUNT; output++) {
            if (rendering->outputs & 1U << output) {
                write_output(rendering, result, output);
            }
        }
        json_close_object(call->result);
        call->result_attachment = g_bytes_ref(result->bytes);
    }
    call_finish(call, error);
    look_clear(&rendering->look);
    g_free(rendering);
}

static bool check_format(const Rendering *rendering, const ViewSettings *settings, Error *error) {
    return rendering->format != COLOR_JPEG || settings->backdrop != BACKDROP_TRANSPARENT ||
           fail_field(error, COLOR_FORMAT.name,
                      "a JPEG cannot have a transparent background; ask for png or rgba8");
}

static bool check_size(const Rendering *rendering, const ViewSettings *settings, Error *error) {
    const Call *call = rendering->call;
    uint64_t most = call->server->options.limits->render_bytes;
    uint64_t bytes =
        (uint64_t)settings->width * (uint64_t)settings->height *
        still_pixel_bytes(rendering->outputs, (int)call_get(call, SAMPLES.name)->number);
    return bytes <= most || fail(error, ERROR_LIMIT,
                                 "at %d x %d these outputs take %" PRIu64
                                 " bytes, over the limit render_bytes of %" PRIu64
                                 "; ask for a smaller picture, or for fewer outputs or samples",
                                 settings->width, settings->height, bytes, most);
}

static bool render(Call *call, Error *error) {
    g_auto(ViewSettings) settings = settings_default(call->document);
    Rendering rendering = {call, .format = (ColorFormat)call_get(call, COLOR_FORMAT.name)->choice};
    if (!settings_read(call, false, &settings, error) ||
        !read_outputs(call, &rendering.outputs, error) ||
        !check_format(&rendering, &settings, error) || !check_size(&rendering, &settings, error)) {
        return false;
    }
    Moment moment = call_has(call, TIME.name) ? (Moment){call_get(call, TIME.name)->number, true}
                                              : moment_now();
    rendering.look = view_settings_look(&settings, moment);
    call_put_rev(call, call->document);
    json_put_number(call->result, "width", settings.width);
    json_put_number(call->result, "height", settings.height);
    settings_write_shot(call->result, "camera", &rendering.look.shot);
    StillOrder order = {view_settings_request(&settings, &rendering.look),
                        rendering.outputs,
                        (int)call_get(call, SAMPLES.name)->number,
                        rendering.format,
                        &call->picture,
                        on_done,
                        g_memdup2(&rendering, sizeof rendering)};
    order.picture.asker = call->session;
    call_defer(call, false);
    still_start(call->server->pipeline, &order);
    return true;
}

const Method METHOD_RENDER = {
    .name = "scene.render",
    .doc = "One exact picture, and its depths, normals, ids and labels, as the reply's attachment.",
    .role = ROLE_VIEWER,
    .params = FIELD_TABLE(&PARAM_SCENE, SETTINGS_PARAMS, &SAMPLES, &OUTPUTS, &COLOR_FORMAT, &TIME,
                          &PARAM_IF_REV),
    .result = "Rendered",
    .run = render,
    .looks = true,
    .gives_attachment = true,
};

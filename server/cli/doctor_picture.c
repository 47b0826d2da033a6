// A test picture, each of whose pixels can be worked out by hand.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/doctor.h"
#include "cli/local.h"

#define SCENE "doctor"

enum { SIDE = 32, CAMERA_DISTANCE = 10 };

// A unit is a pixel. Each card is 12 wide, in a quarter of the picture, with a side that cuts a
// column of pixels in half. JSON's quotes are written as apostrophes.
static const char OPS[] =
    "'ops':["
    "{'op':'set','id':'root','fields':{'shading':'unlit'}},"
    "{'op':'add','type':'light','fields':{'rotation':{'axis':[0,1,0],'degrees':60}}},"
    "{'op':'add','type':'plane','fields':{'size':[12,12],'translation':[-7.5,8,2],'color':'#f00'}},"
    "{'op':'add','type':'plane','fields':{'size':[8,8],'translation':[-7.5,8,0],'color':'#0f0'}},"
    "{'op':'add','type':'plane','fields':{'size':[12,12],'translation':[8.5,8,0],'color':'#fff',"
    "'shading':'phong','specular':'#000'}},"
    "{'op':'add','type':'plane','fields':{'size':[12,12],'translation':[-7.5,-8,0],'color':'#0f0',"
    "'opacity':0.5}},"
    "{'op':'add','type':'plane','fields':{'size':[12,12],'translation':[8.5,-8,0],"
    "'color':'#000'}}]";

static const char SETTINGS[] =
    "'width':32,'height':32,'background':'#00f','outputs':['color','depth'],'color_format':'rgba8',"
    "'camera':{'position':[0,0,10],'target':[0,0,0],'projection':'orthographic','height':32}";

static const struct {
    const char *what;
    int x, y;
    int rgb[3], tolerance;
} SAMPLES[] = {
    {"the background", 0, 0, {0, 0, 255}, 0},
    {"a surface in front of another", 8, 8, {255, 0, 0}, 1},
    {"a lit surface", 24, 8, {188, 188, 188}, 2}, // cos 60°, in sRGB
    {"a transparent surface", 8, 24, {0, 128, 128}, 2},
    {"an antialiased edge", 18, 24, {0, 0, 128}, 66}, // to within one sample of four
};

static GString *params_with(const char *members) {
    GString *params = params_for(SCENE);
    g_string_append_printf(params, ",%s", members);
    g_strdelimit(params->str, "'", '"');
    return params;
}

static const uint8_t *pixel_of(const Reply *picture, const char *output, int x, int y) {
    JsonText place = json_member(json_member(picture->result, "outputs"), output);
    size_t offset = g_ascii_strtoull(json_member(place, "offset").start, NULL, 10);
    return (const uint8_t *)g_bytes_get_data(picture->attachment, NULL) + offset +
           (size_t)(y * SIDE + x) * 4;
}

static bool check_colors(const Reply *picture, Error *error) {
    for (size_t i = 0; i < G_N_ELEMENTS(SAMPLES); i++) {
        const uint8_t *found = pixel_of(picture, "color", SAMPLES[i].x, SAMPLES[i].y);
        const int *wanted = SAMPLES[i].rgb;
        for (int channel = 0; channel < 3; channel++) {
            if (abs(found[channel] - wanted[channel]) > SAMPLES[i].tolerance) {
                return fail(error, ERROR_INTERNAL,
                            "the test picture is wrong: %s is %d %d %d, not %d %d %d",
                            SAMPLES[i].what, found[0], found[1], found[2], wanted[0], wanted[1],
                            wanted[2]);
            }
        }
    }
    return true;
}

static bool check_depth(const Reply *picture, Error *error) {
    const double wanted = CAMERA_DISTANCE - 2;
    float depth = 0;
    memcpy(&depth, pixel_of(picture, "depth", 8, 8), sizeof depth);
    return fabs(depth - wanted) < 1e-3 ||
           fail(error, ERROR_INTERNAL, "the test picture is wrong: a depth is %g, not %g", depth,
                wanted);
}

static bool render_and_check(Local *local, Error *error) {
    g_auto(Reply) picture = {0};
    return local_do(local, "scene.create", params_for(SCENE), error) &&
           local_do(local, "scene.edit", params_with(OPS), error) &&
           local_wait(local, local_send(local, "scene.render", params_with(SETTINGS)), &picture,
                      error) &&
           check_colors(&picture, error) && check_depth(&picture, error);
}

bool doctor_test_picture(const DeviceInfo *device, Error *error) {
    g_autofree char *index = g_strdup_printf("%d", device->index);
    const Limits limits = limits_default();
    Loop *loop = loop_new();
    Server *server = server_new(&(ServerOptions){&limits, .device = {index}}, loop, error);
    bool ok = server != NULL;
    if (ok) {
        Local local;
        local_open(&local, server, loop, NULL, false);
        ok = render_and_check(&local, error);
        local_close(&local);
        server_free(server);
    }
    loop_free(loop);
    return ok;
}

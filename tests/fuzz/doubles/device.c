// A device that refuses to draw. So a picture is planned and culled, and then fails.
#include "base/pool.h"
#include "doubles.h"
#include "render/render_thread.h"

DOUBLE(render_thread_new);
RenderThread *double_render_thread_new(Resources *resources G_GNUC_UNUSED,
                                       const DeviceWish *wish G_GNUC_UNUSED,
                                       Error *error G_GNUC_UNUSED) {
    return g_malloc(1);
}

DOUBLE(render_thread_free);
void double_render_thread_free(RenderThread *thread) {
    g_free(thread);
}

static void refuse(void *data) {
    Tile *tile = data;
    tile->failed = true;
    error_set(&tile->error, ERROR_UNSUPPORTED, "nothing is drawn here");
    tile->finished(tile);
}

DOUBLE(render_thread_submit);
void double_render_thread_submit(RenderThread *thread G_GNUC_UNUSED, Tile *tile) {
    pool_submit(NULL, LANE_FRAME, refuse, tile);
}

DOUBLE(render_thread_collect);
void double_render_thread_collect(RenderThread *thread G_GNUC_UNUSED) {
}

DOUBLE(render_thread_health);
DeviceHealth double_render_thread_health(RenderThread *thread G_GNUC_UNUSED) {
    return (DeviceHealth){0};
}

DOUBLE(render_thread_renderer);
const Renderer *double_render_thread_renderer(const RenderThread *thread G_GNUC_UNUSED) {
    return NULL;
}

DOUBLE(renderer_device);
const DeviceInfo *double_renderer_device(const Renderer *renderer G_GNUC_UNUSED) {
    static const DeviceInfo NONE = {.software = true, .name = "none"};
    return &NONE;
}

DOUBLE(renderer_pass_work);
size_t double_renderer_pass_work(const Renderer *renderer G_GNUC_UNUSED) {
    return 1000;
}

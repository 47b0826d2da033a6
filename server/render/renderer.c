#include "render/renderer.h"

#include "render/device.h"
#include "render/painter.h"

// Rough figures for the two kinds of device. A slice should take some milliseconds.
typedef struct {
    size_t pass_work;
    double slice_work, pixel_work;
} Pace;

static const Pace SOFTWARE_PACE = {80e3, 120e3, 1.0 / 6};
static const Pace HARDWARE_PACE = {500e3, 10e6, 1.0 / 10};
#define ANTIALIASING_WORK 2

struct Renderer {
    Device device;
    Resources *resources;
    Copies copies;
    Painter *painter;
    Targets targets;
    Readbacks readbacks;
};

Renderer *renderer_new(Resources *resources, Error *error) {
    Device device;
    if (!device_open(&device, error)) {
        return NULL;
    }
    Renderer *renderer = g_new(Renderer, 1);
    *renderer = (Renderer){device, resources, copies_new()};
    renderer->painter = painter_new(&renderer->copies, device.software);
    if (!device_check("set up the device", error)) {
        renderer_free(renderer);
        return NULL;
    }
    return renderer;
}

void renderer_free(Renderer *renderer) {
    renderer_trim(renderer);
    painter_free(renderer->painter);
    copies_clear(&renderer->copies);
    device_close(&renderer->device);
    g_free(renderer);
}

const char *renderer_name(const Renderer *renderer) {
    return renderer->device.name;
}

bool renderer_is_software(const Renderer *renderer) {
    return renderer->device.software;
}

void canvas_background(const Canvas *canvas, uint8_t rgba[4]) {
    for (int i = 0; i < 4; i++) {
        double level = i < 3 ? canvas->background.at[i] : 1;
        rgba[i] = canvas->transparent ? 0 : (uint8_t)round(level * UINT8_MAX);
    }
}

static const Pace *pace_of(const Renderer *renderer) {
    return renderer->device.software ? &SOFTWARE_PACE : &HARDWARE_PACE;
}

size_t renderer_pass_work(const Renderer *renderer) {
    return pace_of(renderer)->pass_work;
}

// The list's region, in its framebuffer.
static Region area_of(const DrawList *list) {
    Region region = list->region;
    return (Region){region.x - list->tile.x, region.y - list->tile.y, region.width, region.height};
}

static bool begin(Renderer *renderer, Easel *easel, const DrawList *list, const Canvas *canvas,
                  Error *error) {
    renderer_collect(renderer);
    easel->target = targets_take(
        &renderer->targets,
        (TargetForm){list->tile.width, list->tile.height, list->layers, canvas->antialiased},
        error);
    if (easel->target) {
        uint8_t background[4];
        canvas_background(canvas, background);
        target_bind(easel->target, area_of(list));
        target_clear(easel->target, area_of(list), background);
    }
    return easel->target != NULL;
}

bool renderer_draw(Renderer *renderer, Easel *easel, const DrawList *list, const Canvas *canvas,
                   RenderCost *cost, Error *error) {
    if (!easel->target && !begin(renderer, easel, list, canvas, error)) {
        return false;
    }
    target_bind(easel->target, area_of(list));
    const Pace *pace = pace_of(renderer);
    DrawList slice = slice_next(list, &easel->bookmark, pace->slice_work,
                                pace->pixel_work * (canvas->antialiased ? ANTIALIASING_WORK : 1));
    size_t uploaded_before = renderer->copies.uploaded_bytes;
    bool ok = painter_draw(renderer->painter, &slice, &cost->draw_calls, error);
    cost->uploaded_bytes += renderer->copies.uploaded_bytes - uploaded_before;
    slice_clear(&slice);
    return ok && device_check("draw", error);
}

void renderer_resolve(const Easel *easel, const DrawList *list) {
    target_resolve(easel->target, area_of(list));
}

Readback *renderer_read(Renderer *renderer, const Easel *easel, const DrawList *list, Layer layer,
                        Error *error) {
    return readback_start(&renderer->readbacks, easel->target->resolved, area_of(list), layer,
                          error);
}

void renderer_collect(Renderer *renderer) {
    copies_collect(&renderer->copies, renderer->resources);
}

void renderer_trim(Renderer *renderer) {
    renderer_collect(renderer);
    painter_trim(renderer->painter);
    targets_trim(&renderer->targets);
    readbacks_trim(&renderer->readbacks);
    glFlush();
}

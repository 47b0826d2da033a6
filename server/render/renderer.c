#include "render/renderer.h"

#include "render/device.h"
#include "render/painter.h"
#include "render/targets.h"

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

Readback *renderer_draw(Renderer *renderer, const DrawList *list, const Canvas *canvas,
                        RenderCost *cost, Error *error) {
    renderer_collect(renderer);
    int width = list->region.width, height = list->region.height;
    const Target *target =
        targets_get(&renderer->targets, width, height, canvas->antialiased, error);
    if (!target) {
        return NULL;
    }
    uint8_t background[4];
    canvas_background(canvas, background);
    target_begin(target, background);

    size_t uploaded_before = renderer->copies.uploaded_bytes;
    if (!painter_draw(renderer->painter, list, &cost->draw_calls, error)) {
        return NULL;
    }
    cost->uploaded_bytes += renderer->copies.uploaded_bytes - uploaded_before;
    target_end(target);
    return device_check("draw", error) ? readback_start(&renderer->readbacks, width, height, error)
                                       : NULL;
}

void renderer_collect(Renderer *renderer) {
    copies_collect(&renderer->copies, renderer->resources);
}

void renderer_trim(Renderer *renderer) {
    renderer_collect(renderer);
    painter_trim(renderer->painter);
    targets_clear(&renderer->targets);
    readbacks_trim(&renderer->readbacks);
    glFlush();
}

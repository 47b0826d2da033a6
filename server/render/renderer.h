// Draw lists to pixels. Call everything on one thread.
#pragma once

#include "draw/draw_list.h"
#include "render/readback.h"

typedef struct Renderer Renderer;

// Only one may ever serve these resources.
Renderer *renderer_new(Resources *resources, Error *error);
// Every readback must have been released.
void renderer_free(Renderer *renderer);

// These two are safe on any thread.
const char *renderer_name(const Renderer *renderer);
bool renderer_is_software(const Renderer *renderer);

typedef struct {
    Vec3 background; // sRGB
    bool transparent, antialiased;
} Canvas;

// The background as whole levels, which no device can round another way.
void canvas_background(const Canvas *canvas, uint8_t rgba[4]);

typedef struct {
    size_t draw_calls, uploaded_bytes;
} RenderCost;

// Draws the list's region and starts to read it back, with colours multiplied by alpha. Adds to
// `cost`.
Readback *renderer_draw(Renderer *renderer, const DrawList *list, const Canvas *canvas,
                        RenderCost *cost, Error *error);

// Frees the copies of resources that have gone.
void renderer_collect(Renderer *renderer);
// Also frees what is kept only to make the next picture quicker.
void renderer_trim(Renderer *renderer);

// The render thread. It draws one tile at a time, urgent ones first, and starts on the next while
// the last is being read back.
#pragma once

#include "render/renderer.h"

typedef struct RenderThread RenderThread;

typedef struct Tile {
    const DrawList *list;
    Canvas canvas;
    bool urgent;
    const atomic_bool *cancelled;
    // Called on the render thread, once for each submission.
    void (*finished)(struct Tile *tile);

    // What came of it. The owner releases `readback`, which is NULL if `error` says why.
    Readback *readback;
    Pixels pixels;
    Error error;
    RenderCost cost; // these two add up over submissions
    double milliseconds;

    int64_t since; // for the thread
} Tile;

RenderThread *render_thread_new(Resources *resources, Error *error);
// Every tile must be finished and its readback released.
void render_thread_free(RenderThread *thread);

const Renderer *render_thread_renderer(const RenderThread *thread);

// Call these from any thread.
void render_thread_submit(RenderThread *thread, Tile *tile);
void render_thread_collect(RenderThread *thread);

// The error of work that was called off.
static inline bool fail_if_cancelled(const atomic_bool *cancelled, Error *error) {
    return !*cancelled || fail(error, ERROR_CONFLICT, "the picture was cancelled");
}

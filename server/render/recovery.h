// Notices a lost context, and gets a new one. Call on the render thread.
#pragma once

#include "render/renderer.h"

// Zeroed is a context that works.
typedef struct {
    bool is_lost;
    uint64_t resets; // counted once all that was on the device has been given up
    int64_t lost_at; // 0 until then
    int64_t next_try;
    bool has_complained;
} Recovery;

// Asks the device. Gives whether the context is lost.
bool recovery_look(Recovery *recovery, const Renderer *renderer);

// If it is lost, does whatever is due by now. Nothing may be waiting for a fence. Call it again at
// `next_try` for as long as it stays lost.
void recovery_advance(Recovery *recovery, Renderer *renderer);

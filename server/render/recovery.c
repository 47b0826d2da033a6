#include "render/recovery.h"

#include "base/log.h"

// A new context should wait until the reset is over, but a driver may report it for ever.
#define LONGEST_RESET_US (2 * G_TIME_SPAN_SECOND)
#define SHORTEST_PAUSE_US (20 * G_TIME_SPAN_MILLISECOND)
#define LONGEST_PAUSE_US (2 * G_TIME_SPAN_SECOND)

bool recovery_look(Recovery *recovery, const Renderer *renderer) {
    recovery->is_lost = recovery->is_lost || renderer_was_reset(renderer);
    return recovery->is_lost;
}

static bool try_to_restore(Recovery *recovery, Renderer *renderer, int64_t waited) {
    if (waited < LONGEST_RESET_US && renderer_was_reset(renderer)) {
        return false;
    }
    Error error;
    if (renderer_restore(renderer, &error)) {
        return true;
    }
    if (!recovery->has_complained) {
        log_error("the device cannot be used: %s; it will be tried until it can", error.message);
        recovery->has_complained = true;
    }
    return false;
}

void recovery_advance(Recovery *recovery, Renderer *renderer) {
    int64_t now = g_get_monotonic_time();
    if (!recovery->is_lost || now < recovery->next_try) {
        return;
    }
    if (!recovery->lost_at) {
        log_warning("the device was reset, and its context is lost; scenes are not affected");
        renderer_abandon(renderer);
        recovery->resets++;
        recovery->lost_at = now;
    }
    int64_t waited = now - recovery->lost_at;
    if (try_to_restore(recovery, renderer, waited)) {
        log_info("rendering again on %s", renderer_device(renderer)->name);
        *recovery = (Recovery){.resets = recovery->resets};
    } else {
        recovery->next_try = now + CLAMP(waited / 4, SHORTEST_PAUSE_US, LONGEST_PAUSE_US);
    }
}

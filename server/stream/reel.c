#include "stream/reel.h"

#include "image/video.h"

enum { MERGE_INTERVAL_US = G_USEC_PER_SEC, MOST_PATIENCE_US = 8 * G_USEC_PER_SEC };

struct Reel {
    int width, height;
    uint64_t position; // of the latest cue
    int quantizer;
    bool key;
    bool may_merge;
    int64_t merge_after;

    GMutex lock; // for what follows
    GCond moved;
    uint64_t encoded;
    bool busy; // a thread is using the video
    Video *video;
};

static Reel *reel_new(int width, int height) {
    Reel *reel = g_rc_box_new0(Reel);
    reel->width = width;
    reel->height = height;
    g_mutex_init(&reel->lock);
    g_cond_init(&reel->moved);
    return reel;
}

static void reel_clear(void *data) {
    Reel *reel = data;
    g_clear_pointer(&reel->video, video_free);
    g_mutex_clear(&reel->lock);
    g_cond_clear(&reel->moved);
}

void reel_leave(ReelPlace *place) {
    if (place->reel) {
        g_rc_box_release_full(g_steal_pointer(&place->reel), reel_clear);
    }
}

static void board(ReelPlace *place, Reel *reel) {
    g_rc_box_acquire(reel);
    reel_leave(place);
    place->reel = reel;
}

// One that keeps missing frames stays apart for longer each time.
static void leave_if_behind(ReelPlace *place, int width, int height, int64_t now) {
    const Reel *reel = place->reel;
    if (reel && place->position != reel->position) {
        bool again = now - place->fell_at < 2 * place->patience;
        place->patience = again ? MIN(2 * place->patience, MOST_PATIENCE_US) : MERGE_INTERVAL_US;
        place->fell_at = now;
        reel_leave(place);
    } else if (reel && (reel->width != width || reel->height != height)) {
        reel_leave(place);
    }
}

static void merge(ReelPlace *const *places, size_t count, int64_t now) {
    Reel *merged[VIDEO_COARSEST_QUANTIZER + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        Reel *reel = places[i]->reel, **into = &merged[reel->quantizer];
        if (reel->may_merge && !*into) {
            *into = reel;
        } else if (reel->may_merge && *into != reel) {
            (*into)->key = true;
            (*into)->merge_after = now + MERGE_INTERVAL_US;
            board(places[i], *into);
        }
    }
}

void reels_advance(ReelPlace *const *places, size_t count, int width, int height, int64_t now) {
    Reel *fresh[VIDEO_COARSEST_QUANTIZER + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        ReelPlace *place = places[i];
        leave_if_behind(place, width, height, now);
        if (!place->reel && fresh[place->quantizer]) {
            board(place, fresh[place->quantizer]);
        } else if (!place->reel) {
            place->reel = fresh[place->quantizer] = reel_new(width, height);
        }
        place->reel->quantizer = place->quantizer;
        place->reel->key = place->reel->position == 0;
        place->reel->may_merge = now >= place->reel->merge_after;
    }
    // The finest wish counts. A view that cannot keep up with it misses a frame, and so leaves.
    for (size_t i = 0; i < count; i++) {
        Reel *reel = places[i]->reel;
        reel->quantizer = MIN(reel->quantizer, places[i]->quantizer);
        reel->may_merge &= now >= places[i]->fell_at + places[i]->patience;
    }
    merge(places, count, now);
    for (size_t i = 0; i < count; i++) {
        places[i]->position = places[i]->reel->position + 1;
    }
    for (size_t i = 0; i < count; i++) {
        places[i]->reel->position = places[i]->position;
    }
}

Cue reel_cue(const ReelPlace *place) {
    return (Cue){place->reel, place->position, place->reel->quantizer, place->reel->key};
}

void cue_hold(const Cue *cue) {
    g_rc_box_acquire(cue->reel);
}

static void pass(const Cue *cue) {
    Reel *reel = cue->reel;
    g_mutex_lock(&reel->lock);
    reel->encoded = MAX(reel->encoded, cue->position);
    g_cond_broadcast(&reel->moved);
    g_mutex_unlock(&reel->lock);
}

void cue_drop(const Cue *cue) {
    pass(cue);
    g_rc_box_release_full(cue->reel, reel_clear);
}

// The lock is not held meanwhile, so the main thread never waits for an encoder.
GBytes *reel_encode(const Cue *cue, const Drawing *drawing, Error *error) {
    Reel *reel = cue->reel;
    g_mutex_lock(&reel->lock);
    while (reel->encoded + 1 < cue->position || reel->busy) {
        g_cond_wait(&reel->moved, &reel->lock);
    }
    reel->busy = true;
    g_mutex_unlock(&reel->lock);

    reel->video = reel->video ? reel->video : video_new(reel->width, reel->height, error);
    GBytes *bytes = reel->video ? video_encode(reel->video, drawing->parts, cue->quantizer,
                                               cue->key, drawing->pool, drawing->lane, error)
                                : NULL;
    g_mutex_lock(&reel->lock);
    reel->busy = false;
    g_mutex_unlock(&reel->lock);
    pass(cue);
    return bytes;
}

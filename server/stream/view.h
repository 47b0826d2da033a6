// One client's stream of frames of a scene: when to draw, how well, and when to stop.
//
// A frame starts once the last one is drawn and the client has room for it, and shows the newest
// state. After a pause comes one exact frame, and then nothing; while an animation plays there is
// no pause. Main thread only.
#pragma once

#include "base/outcome.h"
#include "stream/view_settings.h"

typedef struct View View;

typedef enum { CODEC_JPEG, CODEC_PNG } Codec;

typedef struct {
    uint64_t number, rev;
    const char *tag; // JSON, or NULL
    bool settled;
    Codec codec;
    Shot shot;
    GBytes *image;
    PictureCost cost;
} Frame;

typedef struct {
    Loop *loop;
    Pool *pool;
    Pipeline *pipeline;
    const uint64_t *rev; // of the scene
    // Whether the scene may be shown, and what a frame of it as it stands must wait for.
    bool (*check)(void *owner, Outcome **unsaved, Error *error);
    void (*send)(void *owner, const Frame *frame);
    void (*failed)(void *owner, const Error *error); // must call view_free
    void *owner;
} ViewWiring;

View *view_new(const ViewWiring *wiring, const ViewSettings *settings);
void view_free(View *view);

ViewSettings *view_settings(View *view);
// A `tag` that is absent keeps the last one.
void view_update(View *view, const ViewSettings *settings, JsonText tag);

// Covers the earlier frames too.
bool view_acknowledge(View *view, uint64_t frame, Error *error);

// The scene as it is now, through the camera of a recent frame, or with 0 the present one.
bool view_look(View *view, uint64_t frame, Look *look, Error *error);

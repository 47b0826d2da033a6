// One client's stream of frames of a scene: when to draw, how well, and when to stop.
//
// A frame starts once the last one is drawn and the client has room for it, shows the newest state,
// and covers what differs from the client's canvas. After a pause, what is not yet exact is made
// so, and then nothing comes; while an animation plays there is no pause. Views with equal settings
// share their pictures. Main thread only.
#pragma once

#include "base/outcome.h"
#include "stream/take.h"

typedef struct View View;

// All of a server's views, sorted into parties of equal ones.
typedef struct Audience Audience;

Audience *audience_new(Loop *loop, Pool *pool, Pipeline *pipeline);
// It must have no views.
void audience_free(Audience *audience);

typedef struct {
    uint64_t number, rev;
    const char *tag; // JSON, or NULL
    bool settled;
    Shot shot;
    size_t part_count;
    FramePart parts[MOST_REGIONS];
    GBytes *attachment; // NULL if it has no parts
    PictureCost cost;
    size_t views, encodings; // how many shared the picture, and in how many ways it was encoded
} Frame;

typedef struct {
    Audience *audience;
    const uint64_t *rev; // of the scene
    // Whether the scene may be shown, and what a frame of it as it stands must wait for.
    bool (*check)(void *owner, Outcome **unsaved, Error *error);
    void (*send)(void *owner, const Frame *frame);
    void (*failed)(void *owner, const Error *error); // must call view_free, on this view alone
    void *owner;
} ViewWiring;

View *view_new(const ViewWiring *wiring, const ViewSettings *settings);
void view_free(View *view);

ViewSettings *view_settings(View *view);
// A `tag` that is absent keeps the last one.
void view_update(View *view, const ViewSettings *settings, JsonText tag);
// The next frame covers everything, and depends on no earlier one.
void view_restart(View *view);

// Covers the earlier frames too.
bool view_acknowledge(View *view, uint64_t frame, Error *error);

// The scene as it is now, through the camera of a recent frame, or with 0 the present one.
bool view_look(View *view, uint64_t frame, Look *look, Error *error);

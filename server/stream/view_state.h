// The insides of a view, for this folder alone. view.c knows when it wants a frame and sends it,
// party.c decides who starts together, and shoot.c what is drawn for them.
#pragma once

#include "draw/damage.h"
#include "stream/view.h"

enum { REMEMBERED_FRAMES = 64 };

struct Audience {
    Loop *loop;
    Pool *pool;
    Pipeline *pipeline;
    GHashTable *parties; // a set
};

typedef struct Party Party;

// A frame that is being made.
typedef struct {
    View *view; // NULL once abandoned
    Frame frame;
    Choice choice; // of a moving frame
    Taker taker;   // it has no take if nothing is drawn
    size_t parts_sent;
    Outcome *unsaved;
    bool encoding, saving;
} Draft;

typedef struct {
    Viewpoint viewpoint;
    int width, height;
} PastCamera;

typedef enum { OWES_NOTHING, OWES_MOVING_FRAME, OWES_SETTLED_FRAME } Debt;

struct View {
    ViewWiring wiring;
    ViewSettings settings;
    char *tag;
    Debt debt;
    int64_t changed_at, started_at;
    GQueue drafts; // oldest first, which is the order in which they are sent

    // The client's canvas, once the moving drafts are on it.
    Sight canvas;  // holds its snapshot; with none, nothing is known of it
    Regions rough; // where it is not exact
    // It has not been replaced since it settled, so a patch needs ambient occlusion to match.
    bool shows_creases;

    Downlink link;
    Tuner tuner;
    ReelPlace reel;
    Hindsight hindsight;

    Party *party;
    GList in_party, among_ready; // the second has no data unless it is queued
    bool drawing;                // a moving picture

    Timer pace, settle, animate, rest;
    FlatListener listener;
    PastCamera past[REMEMBERED_FRAMES];
};

// By its settings, which must not change until it has left.
void party_join(View *view);
void party_leave(View *view);
// It starts a frame with its party's next.
void party_enlist(View *view);
void party_set_drawing(View *view, bool drawing);

// Starts a frame for each of some equal views, which have passed their checks.
void shoot(View *const *views, Outcome *const *unsaved, size_t count);

// Whether it could start a frame, if it owed one.
bool view_is_free(const View *view);
// Pays its debt with a new last draft, of `look`. The caller may give that a take.
Draft *view_add_draft(View *view, const Look *look, bool settled, Outcome *unsaved);
// Sends what is finished, and asks for the next frame if it is time.
void view_proceed(View *view);

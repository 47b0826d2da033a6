#include "stream/view.h"

#include <inttypes.h>

#include "image/encode.h"
#include "query/pick.h"

enum { MOST_UNACKNOWLEDGED = 2, REMEMBERED_FRAMES = 64, SETTLE_DELAY_US = 150000 };
enum { ANIMATION_STEP_US = G_USEC_PER_SEC / 60 };

// A frame that is being made.
typedef struct {
    View *view; // NULL once abandoned
    Picture *picture;
    Frame frame;
    Look *look; // of a settled frame, to prepare for picks in
    Outcome *unsaved;
    bool drawn, waiting;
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
    GQueue drafts; // oldest first, which is the order in which they are sent
    uint64_t sent, acknowledged;
    Timer start, settle, animate;
    FlatListener listener;
    PastCamera past[REMEMBERED_FRAMES];
};

static void look_free(Look *look) {
    look_clear(look);
    g_free(look);
}

static void prepare_picks(void *data) {
    Look *look = data;
    query_prepare_picks(look->snapshot, &look->shot.camera);
    look_free(look);
}

static void draft_free(Draft *draft) {
    g_clear_pointer(&draft->look, look_free);
    outcome_release(draft->unsaved);
    g_bytes_unref(draft->frame.image);
    g_free((char *)draft->frame.tag);
    g_free(draft);
}

static void abandon(Draft *draft) {
    draft->view = NULL;
    if (draft->picture) {
        picture_cancel(draft->picture);
    } else if (!draft->waiting) {
        draft_free(draft);
    }
}

static bool can_start(View *view) {
    const Draft *last = g_queue_peek_tail(&view->drafts);
    return view->debt != OWES_NOTHING && (!last || last->drawn) &&
           view->sent - view->acknowledged + view->drafts.length < MOST_UNACKNOWLEDGED;
}

// Waits for the rest of the input at hand, so that a burst of changes makes one frame.
static void start_soon(View *view) {
    if (!view->start.place && can_start(view)) {
        loop_start_timer(view->wiring.loop, &view->start, 0);
    }
}

static void send_finished(View *view) {
    for (Draft *draft;
         (draft = g_queue_peek_head(&view->drafts)) && !draft->picture && !draft->waiting;) {
        Frame *frame = &draft->frame;
        frame->number = ++view->sent;
        view->past[frame->number % REMEMBERED_FRAMES] = (PastCamera){
            frame->shot.viewpoint, frame->shot.camera.width, frame->shot.camera.height};
        view->wiring.send(view->wiring.owner, frame);
        // Counting from here, and not from the change, keeps it out of the way of slow frames.
        if (!frame->settled && view->drafts.length == 1 && view->debt == OWES_NOTHING) {
            loop_start_timer(view->wiring.loop, &view->settle, SETTLE_DELAY_US);
        }
        if (draft->look) {
            pool_submit(view->wiring.pool, LANE_BACKGROUND, prepare_picks,
                        g_steal_pointer(&draft->look));
        }
        draft_free(g_queue_pop_head(&view->drafts));
    }
}

static void on_drawn(void *data, const Hindsight *hindsight G_GNUC_UNUSED) {
    Draft *draft = data;
    draft->drawn = true;
    if (draft->view) {
        start_soon(draft->view);
    }
}

static void invalidate(void *data);

static void on_saved(void *data, const Error *error) {
    Draft *draft = data;
    View *view = draft->view;
    draft->waiting = false;
    if (view && error) {
        g_queue_remove(&view->drafts, draft);
        invalidate(view);
    }
    if (!view || error) {
        draft_free(draft);
    }
    if (view) {
        send_finished(view);
        start_soon(view);
    }
}

static void on_done(void *data, const PictureResult *result) {
    Draft *draft = data;
    View *view = draft->view;
    draft->picture = NULL;
    if (!view) {
        draft_free(draft);
    } else if (!result->ok) {
        view->wiring.failed(view->wiring.owner, &result->error);
    } else {
        draft->frame.image = result->image ? g_bytes_ref(result->image) : draft->frame.image;
        draft->frame.cost = result->cost;
        draft->waiting = outcome_is_pending(draft->unsaved);
        if (draft->waiting) {
            outcome_await(draft->unsaved, on_saved, draft);
        } else {
            on_saved(draft, outcome_error(draft->unsaved));
        }
    }
}

static bool encode_moving(void *data, const Drawing *drawing, Error *error) {
    Draft *draft = data;
    draft->frame.image = encode_jpeg(drawing->parts, 80, drawing->pool, drawing->lane, error);
    return draft->frame.image != NULL;
}

static void start_frame(void *data) {
    View *view = data;
    if (!can_start(view)) {
        return;
    }
    Outcome *unsaved = NULL;
    Error error;
    if (!view->wiring.check(view->wiring.owner, &unsaved, &error)) {
        view->wiring.failed(view->wiring.owner, &error);
        return;
    }
    bool settled = view->debt == OWES_SETTLED_FRAME;
    view->debt = OWES_NOTHING;
    g_auto(Look) look = view_settings_look(&view->settings, moment_now());
    PictureRequest request = view_settings_request(&view->settings, &look);
    if (look.moving) {
        loop_start_timer(view->wiring.loop, &view->animate, ANIMATION_STEP_US);
    }
    if (!settled) {
        request.antialiased = false;
        request.urgent = request.moving = true;
        request.encode = view->settings.png_only || request.transparent ? NULL : encode_moving;
    }
    Draft *draft = g_new(Draft, 1);
    *draft = (Draft){view,
                     .frame = {.rev = *view->wiring.rev,
                               .tag = g_strdup(view->tag),
                               .settled = settled,
                               .codec = request.encode ? CODEC_JPEG : CODEC_PNG,
                               .shot = look.shot},
                     .unsaved = outcome_retain(unsaved)};
    request.asker = view;
    request.drawn = on_drawn;
    request.done = on_done;
    request.data = draft;
    draft->picture = picture_start(view->wiring.pipeline, &request);
    if (settled) {
        draft->look = g_memdup2(&look, sizeof look);
        look = (Look){0};
    }
    g_queue_push_tail(&view->drafts, draft);
}

static void settle(void *data) {
    View *view = data;
    view->debt = OWES_SETTLED_FRAME;
    start_soon(view);
}

static void invalidate(void *data) {
    View *view = data;
    const Draft *last = g_queue_peek_tail(&view->drafts);
    if (last && last->frame.settled) {
        abandon(g_queue_pop_tail(&view->drafts));
    }
    loop_stop_timer(&view->settle);
    view->debt = OWES_MOVING_FRAME;
    start_soon(view);
}

View *view_new(const ViewWiring *wiring, const ViewSettings *settings) {
    View *view = g_new(View, 1);
    *view = (View){*wiring,
                   view_settings_copy(settings),
                   .start = {start_frame, view},
                   .settle = {settle, view},
                   .animate = {invalidate, view},
                   .listener = {invalidate, view}};
    flat_listen(view->settings.flats.shown, &view->listener);
    invalidate(view);
    return view;
}

void view_free(View *view) {
    loop_stop_timer(&view->start);
    loop_stop_timer(&view->settle);
    loop_stop_timer(&view->animate);
    flat_unlisten(view->settings.flats.shown, &view->listener);
    g_queue_clear_full(&view->drafts, (GDestroyNotify)abandon);
    view_settings_clear(&view->settings);
    g_free(view->tag);
    g_free(view);
}

ViewSettings *view_settings(View *view) {
    return &view->settings;
}

void view_update(View *view, const ViewSettings *settings, JsonText tag) {
    ViewSettings copy = view_settings_copy(settings);
    flat_unlisten(view->settings.flats.shown, &view->listener);
    view_settings_clear(&view->settings);
    view->settings = copy;
    flat_listen(view->settings.flats.shown, &view->listener);
    if (tag.start) {
        g_free(view->tag);
        view->tag = g_strndup(tag.start, tag.size);
    }
    invalidate(view);
}

static bool check_sent(const View *view, uint64_t frame, Error *error) {
    return frame <= view->sent ||
           fail_field(error, "frame", "frame %" PRIu64 " has not been sent; the last was %" PRIu64,
                      frame, view->sent);
}

bool view_acknowledge(View *view, uint64_t frame, Error *error) {
    if (!check_sent(view, frame, error)) {
        return false;
    }
    view->acknowledged = MAX(view->acknowledged, frame);
    start_soon(view);
    return true;
}

bool view_look(View *view, uint64_t frame, Look *look, Error *error) {
    if (!check_sent(view, frame, error)) {
        return false;
    }
    if (frame > 0 && view->sent - frame >= REMEMBERED_FRAMES) {
        return fail(error, ERROR_NOT_FOUND, "only the last %d frames' cameras are kept",
                    REMEMBERED_FRAMES);
    }
    *look = view_settings_look(&view->settings, moment_now());
    if (frame > 0) {
        const PastCamera *past = &view->past[frame % REMEMBERED_FRAMES];
        Box contents = snapshot_bounds(look->snapshot);
        look->shot = (Shot){past->viewpoint,
                            camera_new(&past->viewpoint, &contents, past->width, past->height)};
    }
    return true;
}

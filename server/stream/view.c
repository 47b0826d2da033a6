#include <inttypes.h>

#include "query/pick.h"
#include "stream/view_state.h"

enum { SETTLE_DELAY_US = 150000, ANIMATION_STEP_US = G_USEC_PER_SEC / 60 };
enum { REST_DELAY_US = 3 * G_USEC_PER_SEC };
// So much of the link's time may go to bands that new input cannot overtake.
enum { BANDS_US = 50000 };
// A shorter wait is not worth a timer.
enum { SHORTEST_WAIT_US = 2000 };

static void start_timer(View *view, Timer *timer, int64_t delay_us) {
    loop_start_timer(view->wiring.audience->loop, timer, delay_us);
}

// Drafts

static void draft_free(Draft *draft) {
    outcome_release(draft->unsaved);
    g_free((char *)draft->frame.tag);
    g_free(draft);
}

static void abandon(void *data) {
    Draft *draft = data;
    draft->view = NULL;
    if (draft->taker.take) {
        take_leave(&draft->taker);
    }
    if (!draft->saving) {
        draft_free(draft);
    }
}

static void on_saved(void *data, const Error *error G_GNUC_UNUSED) {
    Draft *draft = data;
    draft->saving = false;
    if (draft->view) {
        view_proceed(draft->view);
    } else {
        draft_free(draft);
    }
}

static void on_drawn(void *data, const Hindsight *hindsight) {
    const Draft *draft = data;
    View *view = draft->view;
    if (!draft->frame.settled) {
        Depths *depths = depths_retain(hindsight->depths);
        depths_release(view->hindsight.depths);
        view->hindsight = *hindsight;
        view->hindsight.depths = depths;
        party_set_drawing(view, false);
        view_proceed(view);
    }
}

static void on_done(void *data, const Error *error) {
    Draft *draft = data;
    View *view = draft->view;
    if (error) {
        view->wiring.failed(view->wiring.owner, error);
        return;
    }
    const Take *take = draft->taker.take;
    const Encoding *encoding = taker_encoding(&draft->taker);
    Frame *frame = &draft->frame;
    draft->encoding = false;
    frame->cost = take->cost;
    frame->views = take->views;
    frame->encodings = take->encodings.count;
    if (!frame->settled) {
        tuner_record(&view->tuner,
                     &(Expense){draft->choice, region_area(camera_region(&frame->shot.camera)),
                                regions_area(&take->regions), g_bytes_get_size(encoding->bytes),
                                encoding->recipe.cue.key,
                                1000 * (take->cost.cull_ms + take->cost.draw_ms),
                                1000 * encoding->milliseconds});
    }
    view_proceed(view);
}

Draft *view_add_draft(View *view, const Look *look, bool settled, Outcome *unsaved) {
    Draft *draft = g_new(Draft, 1);
    *draft = (Draft){
        view,
        {.rev = *view->wiring.rev, .tag = g_strdup(view->tag), settled, look->shot},
        .taker = {on_drawn, on_done, draft},
        .unsaved = outcome_retain(unsaved),
        .saving = outcome_is_pending(unsaved),
    };
    if (draft->saving) {
        outcome_await(unsaved, on_saved, draft);
    }
    g_queue_push_tail(&view->drafts, draft);
    view->debt = OWES_NOTHING;
    loop_stop_timer(&view->settle);
    start_timer(view, &view->rest, REST_DELAY_US);
    if (look->moving) {
        start_timer(view, &view->animate, ANIMATION_STEP_US);
    }
    return draft;
}

// Sending

static void prepare_picks(void *data) {
    Sight *sight = data;
    query_prepare_picks(sight->snapshot, &sight->camera);
    snapshot_release(sight->snapshot);
    g_free(sight);
}

static void prepare_picks_once(View *view, Take *take) {
    if (!take->picks_prepared && view->canvas.snapshot) {
        take->picks_prepared = true;
        snapshot_retain(view->canvas.snapshot);
        pool_submit(view->wiring.audience->pool, LANE_BACKGROUND, prepare_picks,
                    g_memdup2(&view->canvas, sizeof view->canvas));
    }
}

// Puts the draft's next parts into the frame. Gives whether they are its last.
static bool load_parts(const View *view, Draft *draft, Frame *frame) {
    const Encoding *encoding = taker_encoding(&draft->taker);
    size_t start = encoding->parts.items[draft->parts_sent].offset, size = 0;
    while (frame->part_count < MOST_REGIONS && draft->parts_sent < encoding->parts.count) {
        FramePart part = encoding->parts.items[draft->parts_sent];
        if (encoding->recipe.banded && size > 0 &&
            link_time_for(&view->link, (double)(size + part.size)) > BANDS_US) {
            break;
        }
        part.offset -= start;
        size += part.size;
        frame->parts[frame->part_count++] = part;
        draft->parts_sent++;
    }
    frame->attachment = g_bytes_new_from_bytes(encoding->bytes, start, size);
    return draft->parts_sent == encoding->parts.count;
}

static void note_exact_parts(View *view, const Draft *draft) {
    const Encoding *encoding = taker_encoding(&draft->taker);
    view->rough = (Regions){0};
    view->shows_creases = true;
    for (size_t i = draft->parts_sent; i < encoding->parts.count; i++) {
        regions_add(&view->rough, encoding->parts.items[i].region);
    }
}

// Gives whether the draft is used up.
static bool send_frame(View *view, Draft *draft) {
    Frame frame = draft->frame;
    bool last = !draft->taker.take || load_parts(view, draft, &frame);
    if (frame.settled && draft->taker.take) {
        note_exact_parts(view, draft);
        prepare_picks_once(view, draft->taker.take);
    }
    frame.settled &= last;
    if (frame.settled) {
        tuner_settle(&view->tuner);
    }
    frame.number = link_send(&view->link, frame.attachment ? g_bytes_get_size(frame.attachment) : 0,
                             g_get_monotonic_time());
    view->past[frame.number % REMEMBERED_FRAMES] =
        (PastCamera){frame.shot.viewpoint, frame.shot.camera.width, frame.shot.camera.height};
    view->wiring.send(view->wiring.owner, &frame);
    g_bytes_unref(frame.attachment);
    draft->frame.cost = (PictureCost){0};
    return last;
}

// If not, it proceeds when it is time. What it is asked for takes `lead` to make.
static bool is_due(View *view, size_t unsent, double lead) {
    int64_t wait = link_wait(&view->link, unsent, g_get_monotonic_time()) - (int64_t)lead;
    if (wait >= SHORTEST_WAIT_US) {
        start_timer(view, &view->pace, wait);
    }
    return wait < SHORTEST_WAIT_US;
}

static void send_finished(View *view) {
    for (Draft *draft; (draft = g_queue_peek_head(&view->drafts)) && !draft->saving;) {
        if (outcome_error(draft->unsaved)) {
            // The later drafts build on this one.
            g_queue_clear_full(&view->drafts, abandon);
            party_set_drawing(view, false);
            view_restart(view);
            return;
        }
        if (draft->encoding ||
            (draft->parts_sent > 0 && !(link_has_room(&view->link, 0) && is_due(view, 0, 0)))) {
            return;
        }
        if (!send_frame(view, draft)) {
            continue;
        }
        // Counting from here, and not from the change, keeps it out of the way of slow frames.
        if (!draft->frame.settled && view->drafts.length == 1 && view->debt == OWES_NOTHING) {
            start_timer(view, &view->settle, SETTLE_DELAY_US);
        }
        abandon(g_queue_pop_head(&view->drafts));
    }
}

// Wanting frames

bool view_is_free(const View *view) {
    return !view->drawing && link_has_room(&view->link, view->drafts.length);
}

static void ask_for_frame(View *view) {
    if (view->debt != OWES_NOTHING && view_is_free(view) &&
        is_due(view, view->drafts.length, view->tuner.lead)) {
        party_enlist(view);
    }
}

void view_proceed(View *view) {
    send_finished(view);
    ask_for_frame(view);
}

static void proceed(void *view) {
    view_proceed(view);
}

static void settle(void *data) {
    View *view = data;
    view->debt = OWES_SETTLED_FRAME;
    ask_for_frame(view);
}

static void forget_canvas(View *view) {
    sight_release(&view->canvas);
    view->rough = (Regions){0};
}

// Lets go of what is large. A stalled client must not keep meshes that the scene has dropped.
static void rest(void *data) {
    View *view = data;
    g_clear_pointer(&view->hindsight.depths, depths_release);
    if (view->drafts.length > 0) {
        start_timer(view, &view->rest, REST_DELAY_US);
        return;
    }
    reel_leave(&view->reel);
    if (view->debt == OWES_MOVING_FRAME) {
        forget_canvas(view);
    }
}

static void invalidate(void *data) {
    View *view = data;
    const Draft *last = g_queue_peek_tail(&view->drafts);
    if (last && last->frame.settled) {
        abandon(g_queue_pop_tail(&view->drafts));
    }
    loop_stop_timer(&view->settle);
    if (!view->rest.place) {
        start_timer(view, &view->rest, REST_DELAY_US);
    }
    view->debt = OWES_MOVING_FRAME;
    view->changed_at = g_get_monotonic_time();
    ask_for_frame(view);
}

void view_restart(View *view) {
    forget_canvas(view);
    reel_leave(&view->reel);
    invalidate(view);
}

// The interface

static void adopt_settings(View *view, ViewSettings settings) {
    view->settings = settings;
    flat_listen(settings.flats.shown, &view->listener);
    party_join(view);
    invalidate(view);
}

static void drop_settings(View *view) {
    party_leave(view);
    flat_unlisten(view->settings.flats.shown, &view->listener);
    view_settings_clear(&view->settings);
}

View *view_new(const ViewWiring *wiring, const ViewSettings *settings) {
    View *view = g_new(View, 1);
    *view = (View){*wiring,
                   .pace = {proceed, view},
                   .settle = {settle, view},
                   .animate = {invalidate, view},
                   .rest = {rest, view},
                   .listener = {invalidate, view}};
    adopt_settings(view, view_settings_copy(settings));
    return view;
}

void view_free(View *view) {
    loop_stop_timer(&view->pace);
    loop_stop_timer(&view->settle);
    loop_stop_timer(&view->animate);
    loop_stop_timer(&view->rest);
    g_queue_clear_full(&view->drafts, abandon);
    forget_canvas(view);
    reel_leave(&view->reel);
    depths_release(view->hindsight.depths);
    drop_settings(view);
    g_free(view->tag);
    g_free(view);
}

ViewSettings *view_settings(View *view) {
    return &view->settings;
}

void view_update(View *view, const ViewSettings *settings, JsonText tag) {
    if (tag.start) {
        g_free(view->tag);
        view->tag = g_strndup(tag.start, tag.size);
    }
    if (settings->width != view->settings.width || settings->height != view->settings.height) {
        forget_canvas(view);
    }
    ViewSettings copy = view_settings_copy(settings);
    drop_settings(view);
    adopt_settings(view, copy);
}

static bool check_sent(const View *view, uint64_t frame, Error *error) {
    return frame <= view->link.sent ||
           fail_field(error, "frame", "frame %" PRIu64 " has not been sent; the last was %" PRIu64,
                      frame, view->link.sent);
}

bool view_acknowledge(View *view, uint64_t frame, Error *error) {
    if (!check_sent(view, frame, error)) {
        return false;
    }
    link_acknowledge(&view->link, frame, g_get_monotonic_time());
    view_proceed(view);
    return true;
}

bool view_look(View *view, uint64_t frame, Look *look, Error *error) {
    if (!check_sent(view, frame, error)) {
        return false;
    }
    if (frame > 0 && view->link.sent - frame >= REMEMBERED_FRAMES) {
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

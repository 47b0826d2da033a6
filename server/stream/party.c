// Views with equal settings start their frames together. None starts while another's moving picture
// is being drawn, which brings them into step; one with no room sits the frame out.
#include "stream/view_state.h"

// One that sat out waits this long for the others' next frame, before it gets one of its own.
enum { LINGER_US = 40000 };

struct Party {
    Audience *audience;
    guint hash;
    GQueue members, ready; // Views
    size_t drawing;        // how many members are
    int64_t started_at;    // of the latest moving frame of any member
    Timer start;
    bool lingering;
};

static guint hash_party(const void *party) {
    return ((const Party *)party)->hash;
}

static gboolean same_party(const void *first, const void *second) {
    const Party *a = first, *b = second;
    const View *one = a->members.head->data, *other = b->members.head->data;
    return a == b || view_settings_show_alike(&one->settings, &other->settings);
}

Audience *audience_new(Loop *loop, Pool *pool, Pipeline *pipeline) {
    Audience audience = {loop, pool, pipeline, g_hash_table_new(hash_party, same_party)};
    return g_memdup2(&audience, sizeof audience);
}

void audience_free(Audience *audience) {
    g_hash_table_unref(audience->parties);
    g_free(audience);
}

// Waits for the rest of the input at hand, so that a burst of changes makes one frame.
static void start_soon(Party *party) {
    if (party->ready.length > 0 && party->drawing == 0 &&
        (!party->start.place || party->lingering)) {
        party->lingering = false;
        loop_start_timer(party->audience->loop, &party->start, 0);
    }
}

static bool all_sat_out(const Party *party) {
    for (const GList *place = party->ready.head; place; place = place->next) {
        const View *view = place->data;
        if (view->debt != OWES_MOVING_FRAME || view->changed_at >= party->started_at) {
            return false;
        }
    }
    return true;
}

// Those whose pause is not quite over need not have the exact picture drawn again.
static void settle_together(Party *party) {
    bool settling = false;
    for (const GList *place = party->ready.head; place; place = place->next) {
        settling |= ((const View *)place->data)->debt == OWES_SETTLED_FRAME;
    }
    for (GList *place = party->members.head; settling && place; place = place->next) {
        View *view = place->data;
        if (view->settle.place && view_is_free(view)) {
            view->debt = OWES_SETTLED_FRAME;
            party_enlist(view);
        }
    }
}

static void start(void *data) {
    Party *party = data;
    int64_t now = g_get_monotonic_time();
    if (party->drawing > 0 || party->ready.length == 0) {
        return;
    }
    if (now < party->started_at + LINGER_US && all_sat_out(party)) {
        party->lingering = true;
        loop_start_timer(party->audience->loop, &party->start, party->started_at + LINGER_US - now);
        return;
    }
    settle_together(party);
    size_t ready = party->ready.length, count = 0;
    g_autofree View **views = g_new(View *, ready);
    g_autofree Outcome **unsaved = g_new0(Outcome *, ready);
    for (size_t i = 0; i < ready; i++) {
        views[i] = g_steal_pointer(&g_queue_pop_head_link(&party->ready)->data);
    }
    // The party goes if its last member fails.
    for (size_t i = 0; i < ready; i++) {
        View *view = views[i];
        Error error;
        if (view->wiring.check(view->wiring.owner, &unsaved[count], &error)) {
            views[count++] = view;
        } else {
            view->wiring.failed(view->wiring.owner, &error);
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (views[i]->debt == OWES_MOVING_FRAME) {
            party->started_at = views[i]->started_at = now;
        }
    }
    if (count > 0) {
        shoot(views, unsaved, count);
    }
}

void party_join(View *view) {
    Audience *audience = view->wiring.audience;
    view->in_party = (GList){view};
    Party wanted = {audience, view_settings_hash(&view->settings), {&view->in_party}};
    Party *party = g_hash_table_lookup(audience->parties, &wanted);
    bool is_new = !party;
    if (is_new) {
        party = g_new(Party, 1);
        *party = (Party){audience, wanted.hash, .start = {start, party}};
    }
    g_queue_push_tail_link(&party->members, &view->in_party);
    if (is_new) {
        g_hash_table_add(audience->parties, party);
    }
    party->drawing += view->drawing;
    party->started_at = MAX(party->started_at, view->started_at);
    view->party = party;
}

void party_leave(View *view) {
    Party *party = g_steal_pointer(&view->party);
    if (g_steal_pointer(&view->among_ready.data)) {
        g_queue_unlink(&party->ready, &view->among_ready);
    }
    if (party->members.length == 1) {
        g_hash_table_remove(party->audience->parties, party);
        loop_stop_timer(&party->start);
        g_free(party);
        return;
    }
    g_queue_unlink(&party->members, &view->in_party);
    party->drawing -= view->drawing;
    start_soon(party);
}

void party_enlist(View *view) {
    if (!view->among_ready.data) {
        view->among_ready = (GList){view};
        g_queue_push_tail_link(&view->party->ready, &view->among_ready);
    }
    start_soon(view->party);
}

void party_set_drawing(View *view, bool drawing) {
    view->party->drawing = view->party->drawing - view->drawing + drawing;
    view->drawing = drawing;
    start_soon(view->party);
}

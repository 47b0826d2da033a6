#include "simulated_view.h"

#include "unit.h"

enum { TICK_US = 500, INPUT_INTERVAL_US = 16500 };

static SimulatedFrame *frame_of(SimulatedView *view, uint64_t number) {
    return &view->frames[number % MOST_IN_FLIGHT];
}

static double share_at(int step) {
    return (double)scaled_side(1280, step) * scaled_side(720, step) / SIMULATED_PIXELS;
}

// On purpose these are not the tuner's own guesses.
static double bytes_of(const SimulatedView *view, Choice choice) {
    double quality = choice.codec == CODEC_H264 ? pow(2, (26 - choice.quality) / 7.0) / 8
                                                : 0.4 + 0.6 * choice.quality / 80;
    return view->jpeg_bytes * quality * pow(share_at(choice.step), 0.85);
}

static double encode_time_of(const SimulatedView *view, Choice choice) {
    return (choice.codec == CODEC_H264 ? view->video_time : 1000) * share_at(choice.step);
}

static double draw_time_of(const SimulatedView *view, Choice choice) {
    return view->geometry_time + view->fill_time * share_at(choice.step);
}

static void start_frame(SimulatedView *view, GRand *random) {
    Choice choice = tuner_choose(&view->tuner, &view->link, view->tolerance, SIMULATED_PIXELS,
                                 SIMULATED_PIXELS, view->now);
    view->drawn_at = view->now + (int64_t)draw_time_of(view, choice);
    *frame_of(view, ++view->started) =
        (SimulatedFrame){choice, bytes_of(view, choice) * g_rand_double_range(random, 0.85, 1.15),
                         view->input_at, view->drawn_at + (int64_t)encode_time_of(view, choice)};
    view->input_at = 0;
}

static void send_frame(SimulatedView *view, GRand *random, Showing *showing) {
    SimulatedFrame *frame = frame_of(view, view->link.sent + 1);
    Choice choice = frame->choice, last = showing->last;
    tuner_record(&view->tuner,
                 &(Expense){choice, SIMULATED_PIXELS, SIMULATED_PIXELS, (size_t)frame->bytes, false,
                            draw_time_of(view, choice), encode_time_of(view, choice)});
    link_send(&view->link, (size_t)frame->bytes, view->now);
    view->wire_free_at =
        MAX(view->wire_free_at, view->now) + (int64_t)(8 * frame->bytes / view->megabits);
    int64_t back_at = view->wire_free_at + (int64_t)view->round_trip;
    frame->due_at = back_at + (int64_t)(g_rand_double(random) * view->client_delay);

    showing->changes +=
        showing->frames_a_second++ > 0 &&
        (choice.codec != last.codec || choice.quality != last.quality || choice.step != last.step);
    showing->last = choice;
    showing->worst_lag = fmax(showing->worst_lag, (double)(back_at - frame->input_at));
    showing->most_in_flight =
        MAX(showing->most_in_flight, (int)(view->link.sent - view->link.acknowledged));
}

static bool may_start(const SimulatedView *view) {
    size_t unsent = view->started - view->link.sent;
    return view->input_at > 0 && view->now >= view->drawn_at &&
           link_has_room(&view->link, unsent) &&
           (double)link_wait(&view->link, unsent, view->now) - view->tuner.lead < 2000;
}

Showing simulate(SimulatedView *view, GRand *random, int seconds) {
    Showing showing = {0};
    Downlink *link = &view->link;
    for (int64_t end = view->now + (int64_t)seconds * G_USEC_PER_SEC; view->now < end;) {
        view->now += TICK_US;
        if (view->input_at == 0 && view->now % INPUT_INTERVAL_US == 0) {
            view->input_at = view->now;
        }
        while (link->acknowledged < link->sent &&
               frame_of(view, link->acknowledged + 1)->due_at <= view->now) {
            link_acknowledge(link, link->acknowledged + 1, view->now);
        }
        while (link->sent < view->started && frame_of(view, link->sent + 1)->due_at <= view->now) {
            send_frame(view, random, &showing);
        }
        if (may_start(view)) {
            assert_true(view->started - link->acknowledged < MOST_IN_FLIGHT);
            start_frame(view, random);
        }
    }
    showing.frames_a_second /= seconds;
    return showing;
}

// The choice of codec, quality and resolution, on a simulated link and renderer.

#include "unit.h"

#include "simulated_view.h"

enum { SEEDS = 5, MS = 1000 };

static const Tolerance ANYTHING = {.jpeg = true, .h264 = true, .adaptive = true};

// At its best, its H.264 takes 6 Mbit/s for 30 frames a second.
static SimulatedView busy_view(Tolerance tolerance, double megabits) {
    return (SimulatedView){tolerance,
                           megabits,
                           .round_trip = 40 * MS,
                           .client_delay = 16 * MS,
                           .jpeg_bytes = 200000,
                           .geometry_time = 3 * MS,
                           .fill_time = 5 * MS,
                           .video_time = 4 * MS};
}

// What it does once it has had time to find its level.
static Showing at_length(SimulatedView *view, guint seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    simulate(view, random, 15);
    return simulate(view, random, 20);
}

static void quality_goes_before_resolution_and_both_come_back(void **unused G_GNUC_UNUSED) {
    for (guint seed = 0; seed < SEEDS; seed++) {
        SimulatedView view = busy_view(ANYTHING, 100);
        const double MEGABITS[] = {100, 3, 0.6, 100};
        for (size_t i = 0; i < G_N_ELEMENTS(MEGABITS); i++) {
            view.megabits = MEGABITS[i];
            Showing showing = at_length(&view, seed);
            assert_int_equal(showing.last.codec, CODEC_H264);
            assert_int_equal(showing.last.grade > 0, view.megabits < 6);
            assert_int_equal(showing.last.step > 0, view.megabits < 1);
            assert_in_range(showing.frames_a_second, 25, 61);
        }
    }
}

static void a_steady_link_gets_a_steady_choice(void **unused G_GNUC_UNUSED) {
    for (guint seed = 0; seed < SEEDS; seed++) {
        SimulatedView view = busy_view(ANYTHING, 5);
        assert_in_range(at_length(&view, seed).changes, 0, 2);
    }
}

static void a_client_gets_only_what_it_accepts(void **unused G_GNUC_UNUSED) {
    for (int bits = 0; bits < 8; bits++) {
        Tolerance tolerance = {bits & 1, bits & 2, bits & 4};
        SimulatedView view = busy_view(tolerance, 0.6);
        view.jpeg_bytes = tolerance.h264 ? 200000 : 25000;
        Choice choice = at_length(&view, 1).last;
        assert_int_equal(choice.codec, tolerance.h264   ? CODEC_H264
                                       : tolerance.jpeg ? CODEC_JPEG
                                                        : CODEC_PNG);
        assert_int_equal(choice.step > 0, tolerance.adaptive);
    }
}

static void slow_drawing_loses_pixels_only_where_that_helps(void **unused G_GNUC_UNUSED) {
    SimulatedView by_pixels = busy_view(ANYTHING, 100), by_triangles = by_pixels;
    by_pixels.fill_time = by_triangles.geometry_time = 120 * MS;

    assert_in_range(at_length(&by_pixels, 1).frames_a_second, 20, 61);
    Showing showing = at_length(&by_triangles, 1);
    assert_int_equal(showing.last.step, 0);
    assert_int_equal(showing.changes, 0);

    by_pixels.fill_time = 5 * MS;
    assert_int_equal(at_length(&by_pixels, 1).last.step, 0);
}

static void a_slow_video_encoder_gives_way_on_a_fast_link(void **unused G_GNUC_UNUSED) {
    SimulatedView fast = busy_view(ANYTHING, 1000), slow = busy_view(ANYTHING, 5);
    fast.video_time = slow.video_time = 40 * MS;
    fast.client_delay = slow.client_delay = MS;
    assert_int_equal(at_length(&fast, 1).last.codec, CODEC_JPEG);
    assert_int_equal(at_length(&slow, 1).last.codec, CODEC_H264);
}

static Choice patch_after(SimulatedView *view, int milliseconds) {
    view->now += (int64_t)milliseconds * MS;
    return tuner_choose(&view->tuner, &view->link, view->tolerance, SIMULATED_PIXELS, 1024,
                        view->now);
}

static void a_coarse_canvas_is_touched_up_once_unless_it_settles(void **unused G_GNUC_UNUSED) {
    SimulatedView view = busy_view(ANYTHING, 0.6);
    assert_true(at_length(&view, 1).last.step > 0);
    SimulatedView settled = view;
    tuner_settle(&settled.tuner);

    Choice early = patch_after(&view, 20), late = patch_after(&view, 600);

    assert_true(!early.whole && early.codec == CODEC_JPEG && early.step == 0);
    assert_true(late.whole && late.grade == 0 && late.step == 0);
    assert_false(patch_after(&view, 600).whole);
    assert_false(patch_after(&settled, 600).whole);
}

int main(void) {
    const struct CMUnitTest tuner[] = {
        cmocka_unit_test(quality_goes_before_resolution_and_both_come_back),
        cmocka_unit_test(a_steady_link_gets_a_steady_choice),
        cmocka_unit_test(a_client_gets_only_what_it_accepts),
        cmocka_unit_test(slow_drawing_loses_pixels_only_where_that_helps),
        cmocka_unit_test(a_slow_video_encoder_gives_way_on_a_fast_link),
        cmocka_unit_test(a_coarse_canvas_is_touched_up_once_unless_it_settles),
    };
    return cmocka_run_group_tests(tuner, NULL, NULL);
}

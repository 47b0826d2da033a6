// Pacing and frames in flight, on a simulated link. The bounds follow from the link's own figures.

#include "unit.h"

#include "simulated_view.h"

enum { SEEDS = 5, MS = 1000 };

static SimulatedView view_through(double megabits, double round_trip, bool h264) {
    return (SimulatedView){{.jpeg = true, .h264 = h264, .adaptive = true},
                           megabits,
                           round_trip,
                           .client_delay = 16 * MS,
                           .jpeg_bytes = 30000,
                           .geometry_time = 3 * MS,
                           .fill_time = 5 * MS,
                           .video_time = 4 * MS};
}

static void a_near_client_has_two_frames_in_flight(void **unused G_GNUC_UNUSED) {
    for (guint seed = 0; seed < SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        SimulatedView view = view_through(1000, 500, false);
        Showing showing = simulate(&view, random, 10);
        assert_int_equal(showing.most_in_flight, 2);
        assert_in_range(showing.frames_a_second, 58, 61);
    }
}

static void a_client_that_is_merely_late_gets_no_more_room(void **unused G_GNUC_UNUSED) {
    Downlink link = {0};
    for (int64_t now = 0; link.sent < 100; now += (int64_t)100 * MS) {
        link_send(&link, 3000, now);
        link_send(&link, 3000, now + (int64_t)16 * MS);
        assert_false(link_has_room(&link, 0));
        link_acknowledge(&link, link.sent - 1, now + (int64_t)90 * MS);
        link_acknowledge(&link, link.sent, now + (int64_t)91 * MS);
    }
}

static void a_long_round_trip_is_filled_with_up_to_eight(void **unused G_GNUC_UNUSED) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    SimulatedView near = view_through(50, 80 * MS, true), far = view_through(50, 400 * MS, true);
    assert_in_range(simulate(&near, random, 10).frames_a_second, 55, 61);
    simulate(&far, random, 5);
    Showing showing = simulate(&far, random, 10);
    assert_int_equal(showing.most_in_flight, 8);
    assert_near(showing.frames_a_second, 8 / 0.4, 2);
}

// Eight frames in flight, with nothing to pace them, would take 8 / 30 s.
static void a_full_link_builds_no_queue_in_a_minute(void **unused G_GNUC_UNUSED) {
    for (guint seed = 0; seed < SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        SimulatedView view = view_through(5, 80 * MS, false);
        simulate(&view, random, 5);
        for (int quarter = 0; quarter < 4; quarter++) {
            Showing showing = simulate(&view, random, 15);
            assert_in_range(showing.frames_a_second, 25, 61);
            assert_in_range(showing.worst_lag, 80 * MS, 250 * MS);
            assert_near(8 * view.link.rate, 5, 1.25);
        }
    }
}

static void a_route_that_grows_longer_is_not_taken_for_a_queue(void **unused G_GNUC_UNUSED) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    SimulatedView view = view_through(50, 40 * MS, false);
    simulate(&view, random, 5);

    view.round_trip = 200 * MS;
    simulate(&view, random, 15);

    Showing showing = simulate(&view, random, 5);
    assert_near(view.link.round_trip, 200 * MS, 25 * MS);
    assert_near(showing.frames_a_second, 8 / 0.2, 7);
    assert_int_equal(showing.last.grade, 0);
}

static void one_pause_of_the_client_does_not_lower_the_rate(void **unused G_GNUC_UNUSED) {
    // A byte takes a microsecond, and the round trip 10 ms.
    Downlink link = {0};
    link_acknowledge(&link, link_send(&link, 0, 0), (int64_t)10 * MS);
    for (int64_t i = 1, now = (int64_t)10 * MS; i <= 20; i++) {
        uint64_t frame = link_send(&link, 20000, now);
        now += 10 * MS + 20000 + (i == 15 ? 60 * G_USEC_PER_SEC : 0);
        link_acknowledge(&link, frame, now);
        assert_near(link.rate, i < 3 ? 0 : 1, 0.01);
    }
    assert_true(link_is_blocked_by(&link, 1e6));
    assert_false(link_is_blocked_by(&link, 1e4));
}

static void a_large_first_frame_with_no_answer_is_a_bad_sign(void **unused G_GNUC_UNUSED) {
    Downlink small = {0}, large = {0};
    link_send(&small, 5000, 0);
    link_send(&large, 100000, 0);
    assert_false(link_is_blocked_by(&small, 1e6));
    assert_true(link_is_blocked_by(&large, 1e6));

    link_acknowledge(&large, 1, MS);
    assert_false(link_is_blocked_by(&large, 1e6));
}

int main(void) {
    const struct CMUnitTest link[] = {
        cmocka_unit_test(a_near_client_has_two_frames_in_flight),
        cmocka_unit_test(a_client_that_is_merely_late_gets_no_more_room),
        cmocka_unit_test(a_long_round_trip_is_filled_with_up_to_eight),
        cmocka_unit_test(a_full_link_builds_no_queue_in_a_minute),
        cmocka_unit_test(a_route_that_grows_longer_is_not_taken_for_a_queue),
        cmocka_unit_test(one_pause_of_the_client_does_not_lower_the_rate),
        cmocka_unit_test(a_large_first_frame_with_no_answer_is_a_bad_sign),
    };
    return cmocka_run_group_tests(link, NULL, NULL);
}

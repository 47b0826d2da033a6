// Sorting, the pool and the loop.

#include "unit.h"

#include <stdatomic.h>

#include "base/pool.h"
#include "base/sort.h"

static void sorting_is_ordered_and_stable(void **unused G_GNUC_UNUSED) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t count = 1; count < 5000; count += count / 2 + 1) {
        g_autofree SortEntry *entries = g_new(SortEntry, count);
        g_autofree uint64_t *keys = g_new(uint64_t, count);
        for (size_t i = 0; i < count; i++) {
            uint64_t digit = (uint64_t)g_rand_int_range(random, 0, 4);
            keys[i] = digit << g_rand_int_range(random, 0, 63);
            entries[i] = (SortEntry){keys[i], i};
        }
        sort_by_key(entries, count);
        for (const SortEntry *at = entries; at < entries + count; at++) {
            assert_int_equal(at->key, keys[at->index]);
            assert_true(at == entries || at[-1].key < at->key ||
                        (at[-1].key == at->key && at[-1].index < at->index));
        }
    }
}

enum { JOBS = 16, INDICES = 1000 };

typedef struct {
    Pool *pool;
    atomic_int calls[INDICES];
} Tally;

static void count_call(void *tally, size_t index) {
    ((Tally *)tally)->calls[index]++;
}

static void count_all(void *data) {
    Tally *tally = data;
    pool_for_each(tally->pool, LANE_FRAME, INDICES, count_call, tally);
}

// With more jobs than threads, a job that only waited for others' help would wait for ever.
static void jobs_can_share_out_work_on_a_full_lane(void **unused G_GNUC_UNUSED) {
    Tally tally = {pool_new()};
    for (int i = 0; i < JOBS; i++) {
        pool_submit(tally.pool, LANE_FRAME, count_all, &tally);
    }
    pool_free(tally.pool);
    for (size_t i = 0; i < INDICES; i++) {
        assert_int_equal(tally.calls[i], JOBS);
    }
}

typedef struct {
    GString *log;
    char letter;
} Note;

static void write_note(void *data) {
    const Note *note = data;
    g_string_append_c(note->log, note->letter);
}

static void the_loop_runs_only_what_is_due(void **unused G_GNUC_UNUSED) {
    const int64_t hour = (int64_t)3600 * G_USEC_PER_SEC;
    g_autoptr(GString) log = g_string_new(NULL);
    Note notes[] = {{log, 'a'}, {log, 'b'}, {log, 'c'}, {log, 'd'}, {log, 'e'}};
    Timer moved = {write_note, &notes[2]}, stopped = {write_note, &notes[3]};
    Timer late = {write_note, &notes[4]};
    Loop *loop = loop_new();
    loop_post(loop, write_note, &notes[0]);
    loop_post(loop, write_note, &notes[1]);
    loop_start_timer(loop, &moved, hour);
    loop_start_timer(loop, &moved, 0);
    loop_start_timer(loop, &stopped, 0);
    loop_stop_timer(&stopped);
    loop_start_timer(loop, &late, hour);

    assert_in_range(loop_run(loop), 1, hour);
    assert_string_equal(log->str, "abc");
    loop_stop_timer(&late);
    assert_true(loop_run(loop) < 0);
    loop_free(loop);
}

int main(void) {
    const struct CMUnitTest base[] = {
        cmocka_unit_test(sorting_is_ordered_and_stable),
        cmocka_unit_test(jobs_can_share_out_work_on_a_full_lane),
        cmocka_unit_test(the_loop_runs_only_what_is_due),
    };
    return cmocka_run_group_tests(base, NULL, NULL);
}

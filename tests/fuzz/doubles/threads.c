// The pool's jobs run in order before each turn of the loop, and time passes only when it is read
// or waited for.
#include "base/pool.h"
#include "doubles.h"

typedef struct {
    Loop *loop;
    TaskFunction work, done;
    void *data;
} Job;

// The functions that these stand in for are given nothing to keep them in.
static int64_t now = G_TIME_SPAN_DAY;
static GQueue jobs;
static size_t errands;

void time_pass(int64_t microseconds) {
    now += microseconds;
}

DOUBLE(g_get_monotonic_time);
gint64 double_g_get_monotonic_time(void) {
    return ++now;
}

DOUBLE(g_usleep);
void double_g_usleep(gulong microseconds) {
    time_pass((int64_t)microseconds);
}

bool jobs_are_waiting(void) {
    return jobs.length > 0;
}

static void finish(void *data) {
    g_autofree Job *job = data;
    errands--;
    job->done(job->data);
}

static void run_jobs(void) {
    for (Job *job; (job = g_queue_pop_head(&jobs));) {
        job->work(job->data);
        if (job->done) {
            loop_post(job->loop, finish, job);
        } else {
            g_free(job);
        }
    }
}

DOUBLE(loop_run);
int64_t double_loop_run(Loop *loop) {
    run_jobs();
    return real_loop_run(loop);
}

DOUBLE(pool_new);
Pool *double_pool_new(void) {
    return (Pool *)&jobs;
}

DOUBLE(pool_free);
void double_pool_free(Pool *pool G_GNUC_UNUSED) {
    run_jobs();
}

DOUBLE(pool_submit);
void double_pool_submit(Pool *pool G_GNUC_UNUSED, Lane lane G_GNUC_UNUSED, TaskFunction run,
                        void *data) {
    g_queue_push_tail(&jobs, g_memdup2(&(Job){.work = run, .data = data}, sizeof(Job)));
}

DOUBLE(pool_errand);
void double_pool_errand(Pool *pool G_GNUC_UNUSED, Lane lane G_GNUC_UNUSED, Loop *loop,
                        TaskFunction work, TaskFunction done, void *data) {
    errands++;
    g_queue_push_tail(&jobs, g_memdup2(&(Job){loop, work, done, data}, sizeof(Job)));
}

DOUBLE(pool_errands);
size_t double_pool_errands(const Pool *pool G_GNUC_UNUSED) {
    return errands;
}

DOUBLE(pool_backlog);
size_t double_pool_backlog(Pool *pool G_GNUC_UNUSED, Lane lane G_GNUC_UNUSED) {
    return jobs.length;
}

DOUBLE(pool_width);
size_t double_pool_width(const Pool *pool G_GNUC_UNUSED) {
    return 2;
}

DOUBLE(pool_for_each);
void double_pool_for_each(Pool *pool G_GNUC_UNUSED, Lane lane G_GNUC_UNUSED, size_t count,
                          void (*run)(void *data, size_t index), void *data) {
    for (size_t index = 0; index < count; index++) {
        run(data, index);
    }
}

#include "base/loop.h"

#include <pthread.h>

#include "base/list.h"

typedef struct {
    TaskFunction run;
    void *data;
} Task;

typedef LIST(Task) Tasks;

struct Loop {
    pthread_mutex_t lock;
    Tasks posted;
    Task waker;
    GSequence *timers;
};

Loop *loop_new(void) {
    Loop *loop = g_new0(Loop, 1);
    pthread_mutex_init(&loop->lock, NULL);
    loop->timers = g_sequence_new(NULL);
    return loop;
}

static size_t run_posted(Loop *loop) {
    pthread_mutex_lock(&loop->lock);
    Tasks tasks = loop->posted;
    loop->posted = (Tasks){0};
    pthread_mutex_unlock(&loop->lock);
    size_t count = tasks.count;
    LIST_EACH (task, &tasks) {
        task->run(task->data);
    }
    list_free(&tasks);
    return count;
}

void loop_free(Loop *loop) {
    while (run_posted(loop) > 0) {
    }
    g_sequence_free(loop->timers);
    pthread_mutex_destroy(&loop->lock);
    g_free(loop);
}

void loop_set_waker(Loop *loop, TaskFunction wake, void *data) {
    pthread_mutex_lock(&loop->lock);
    loop->waker = (Task){wake, data};
    pthread_mutex_unlock(&loop->lock);
}

void loop_post(Loop *loop, TaskFunction run, void *data) {
    pthread_mutex_lock(&loop->lock);
    list_push(&loop->posted, (Task){run, data});
    if (loop->posted.count == 1 && loop->waker.run) {
        loop->waker.run(loop->waker.data);
    }
    pthread_mutex_unlock(&loop->lock);
}

static int compare_due(const void *a, const void *b, void *unused G_GNUC_UNUSED) {
    const Timer *first = a, *second = b;
    return (first->due > second->due) - (first->due < second->due);
}

void loop_start_timer(Loop *loop, Timer *timer, int64_t delay_us) {
    loop_stop_timer(timer);
    timer->due = g_get_monotonic_time() + delay_us;
    timer->place = g_sequence_insert_sorted(loop->timers, timer, compare_due, NULL);
}

void loop_stop_timer(Timer *timer) {
    g_clear_pointer(&timer->place, g_sequence_remove);
}

int64_t loop_run(Loop *loop) {
    run_posted(loop);
    // Timers that these timers start wait for the next turn, so that none can starve the sockets.
    int64_t started = g_get_monotonic_time();
    while (!g_sequence_is_empty(loop->timers)) {
        Timer *timer = g_sequence_get(g_sequence_get_begin_iter(loop->timers));
        if (timer->due > started) {
            return MAX(timer->due - g_get_monotonic_time(), 0);
        }
        loop_stop_timer(timer);
        timer->run(timer->data);
    }
    return -1;
}

// The main thread's work: tasks posted by any thread, and timers. The network layer drives it.
#pragma once

#include <glib.h>
#include <stdint.h>

typedef void (*TaskFunction)(void *data);

typedef struct Loop Loop;

// Embedded in its owner, who stops it before going away. Main thread only.
typedef struct {
    TaskFunction run;
    void *data;
    int64_t due;
    GSequenceIter *place;
} Timer;

Loop *loop_new(void);
// Runs the tasks that are left, so that they can free what they hold.
void loop_free(Loop *loop);

// `wake` is called, on the posting thread, when loop_run has something new to do.
void loop_set_waker(Loop *loop, TaskFunction wake, void *data);

// Runs `run` on the main thread, in the order posted. Call from any thread.
void loop_post(Loop *loop, TaskFunction run, void *data);

// Starting a running timer moves it. With no delay it runs once the input at hand has been read.
void loop_start_timer(Loop *loop, Timer *timer, int64_t delay_us);
void loop_stop_timer(Timer *timer);

// Runs what is due. Returns the microseconds until the next timer, or -1 if there is none.
int64_t loop_run(Loop *loop);

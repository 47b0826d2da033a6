// Signals, as tasks of the loop. A thread of their own waits for them, so that a second SIGINT or
// SIGTERM ends the process whatever the main thread is doing.
#pragma once

#include <signal.h>
#include <stdatomic.h>

#include "base/loop.h"

typedef struct {
    Loop *loop;
    TaskFunction stop;   // for the first SIGINT or SIGTERM
    TaskFunction reload; // for SIGHUP, which is left alone if this is NULL
    void *data;
    atomic_bool is_serving; // until then, SIGINT and SIGTERM end the process at once

    // For signals.c.
    sigset_t set;
    GThread *thread;
    atomic_bool is_over;
} Signals;

// Threads inherit the mask, so this comes before the first of them.
void signals_watch(Signals *signals);
// The tasks may still run after this, until the loop is freed.
void signals_ignore(Signals *signals);

// The first process of a container gets no signal that it has no handler for.
void signals_end_if_first_process(void);

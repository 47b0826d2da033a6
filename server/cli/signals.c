#include "cli/signals.h"

#include <stdbool.h>
#include <unistd.h>

#include "base/log.h"

enum {
    // Programs such as timeout signal their child and then its group, and mean it once.
    ECHO_US = 50 * 1000,
    // With the signal's number added, it is what a shell reports of a process that it killed.
    EXIT_SIGNALLED = 128,
};

static void leave(int number) {
    _exit(EXIT_SIGNALLED + number);
}

void signals_end_if_first_process(void) {
    if (getpid() == 1) {
        signal(SIGINT, leave);
        signal(SIGTERM, leave);
    }
}

static void block(Signals *signals) {
    sigemptyset(&signals->set);
    sigaddset(&signals->set, SIGINT);
    sigaddset(&signals->set, SIGTERM);
    if (signals->reload) {
        sigaddset(&signals->set, SIGHUP);
    }
    pthread_sigmask(SIG_BLOCK, &signals->set, NULL);
}

static void *watch(void *data) {
    Signals *signals = data;
    int64_t first_stop = 0;
    for (int number = 0; sigwait(&signals->set, &number) == 0 && !signals->is_over;) {
        int64_t now = g_get_monotonic_time();
        if (number == SIGHUP) {
            loop_post(signals->loop, signals->reload, signals->data);
        } else if (!signals->is_serving) {
            leave(number);
        } else if (first_stop == 0) {
            first_stop = now;
            loop_post(signals->loop, signals->stop, signals->data);
        } else if (now - first_stop > ECHO_US) {
            log_warning("stopping at once; the latest live edits may be lost");
            leave(number);
        }
    }
    return NULL;
}

void signals_watch(Signals *signals) {
    block(signals);
    signals->thread = g_thread_new("signals", watch, signals);
}

void signals_ignore(Signals *signals) {
    signals->is_over = true;
    kill(getpid(), SIGTERM);
    g_thread_join(g_steal_pointer(&signals->thread));
}

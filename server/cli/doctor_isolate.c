#include <errno.h>
#include <glib.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/doctor.h"

void *doctor_share(size_t size) {
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) {
        g_error("no memory for %zu bytes", size);
    }
    return memory;
}

void doctor_unshare(void *memory, size_t size) {
    munmap(memory, size);
}

static _Noreturn void run_errand(void (*errand)(void *data), void *data) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    // What a driver prints is worth seeing, but is no part of the report.
    dup2(STDERR_FILENO, STDOUT_FILENO);
    errand(data);
    _exit(EXIT_SUCCESS);
}

static bool wait_for(pid_t child, int seconds, int *status) {
    int64_t deadline = g_get_monotonic_time() + seconds * G_TIME_SPAN_SECOND;
    while (waitpid(child, status, WNOHANG) != child) {
        if (g_get_monotonic_time() > deadline) {
            return false;
        }
        g_usleep(5 * G_TIME_SPAN_MILLISECOND);
    }
    return true;
}

bool doctor_isolate(void (*errand)(void *data), void *data, int seconds, Error *error) {
    signal(SIGCHLD, SIG_DFL); // if the parent ignored it, there would be no status to wait for
    fflush(stdout);
    pid_t child = fork();
    if (child < 0) {
        return fail(error, ERROR_INTERNAL, "cannot start a process: %s", g_strerror(errno));
    }
    if (child == 0) {
        run_errand(errand, data);
    }
    int status = 0;
    if (!wait_for(child, seconds, &status)) {
        kill(child, SIGKILL);
        wait_for(child, 1, &status); // one that is stuck in the kernel cannot even be killed
        return fail(error, ERROR_INTERNAL, "the driver hangs (no answer in %d s)", seconds);
    }
    if (WIFSIGNALED(status)) {
        return fail(error, ERROR_INTERNAL, "the driver crashes (%s)", strsignal(WTERMSIG(status)));
    }
    return WEXITSTATUS(status) == EXIT_SUCCESS ||
           fail(error, ERROR_INTERNAL, "the driver crashes (exit code %d)", WEXITSTATUS(status));
}

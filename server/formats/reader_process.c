#include "formats/reader_process.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/log.h"
#include "formats/exchange.h"

enum { WATCH_INTERVAL_US = 4000, LOGGED_BYTES = 4096 };

typedef struct {
    const ImportRequest *request;
    int output, diagnostics, progress; // files in memory, so that the reader never waits for us
    pid_t pid;
} Reader;

static bool spawn(Reader *reader, int input, Error *error) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, reader->output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, reader->diagnostics, STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&actions, reader->progress, EXCHANGE_PROGRESS_FD);
    posix_spawn_file_actions_addclosefrom_np(&actions, EXCHANGE_PROGRESS_FD + 1);

    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    // In a group of its own, it is spared the terminal's Ctrl-C, which would look like a crash.
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                              POSIX_SPAWN_SETPGROUP);

    const ImportRequest *request = reader->request;
    g_autofree char *seconds = g_strdup_printf("%" PRIu64, request->limits->import_seconds);
    g_autofree char *memory = g_strdup_printf("%" PRIu64, request->limits->import_memory_bytes);
    char *arguments[] = {(char *)request->reader_path, seconds, memory, NULL};
    char *environment[] = {NULL};
    int problem =
        posix_spawn(&reader->pid, arguments[0], &actions, &attributes, arguments, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return problem == 0 || fail(error, ERROR_INTERNAL, "cannot start the model reader %s: %s",
                                request->reader_path, g_strerror(problem));
}

static uint64_t file_size(int fd) {
    struct stat status;
    return fstat(fd, &status) == 0 ? (uint64_t)status.st_size : 0;
}

// Leaves out its libraries and the supplied files.
static uint64_t private_memory(pid_t pid) {
    g_autofree char *path = g_strdup_printf("/proc/%d/status", pid);
    g_autofree char *status = NULL;
    const char *line =
        g_file_get_contents(path, &status, NULL, NULL) ? strstr(status, "\nRssAnon:") : NULL;
    return line ? g_ascii_strtoull(strchr(line, ':') + 1, NULL, 10) * KIB : 0;
}

static bool fail_for_memory(const Reader *reader, Error *error) {
    return fail(error, ERROR_LIMIT,
                "reading it needs more memory than the limit import_memory_bytes (%" PRIu64 ")",
                reader->request->limits->import_memory_bytes);
}

// The reader caps its own memory too, but a sanitized build cannot, and that cap misses its output.
static bool check_memory(const Reader *reader, Error *error) {
    uint64_t limit = reader->request->limits->import_memory_bytes;
    return (private_memory(reader->pid) <= limit &&
            file_size(reader->output) + file_size(reader->diagnostics) <= limit) ||
           fail_for_memory(reader, error);
}

// Leaves it unreaped, so that its id cannot pass to another process before stop() uses it.
static bool has_ended(pid_t pid) {
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

// The reader may have written anything there. False if the import is cancelled.
static bool pass_on_progress(const Reader *reader) {
    ImportProgress said = {0};
    if (pread(reader->progress, &said, sizeof said, 0) != sizeof said ||
        (said.stage != STAGE_UNPACKING && said.stage != STAGE_READING)) {
        said = (ImportProgress){STAGE_WAITING, FRACTION_UNKNOWN};
    }
    said.fraction = said.fraction >= 0 ? MIN(said.fraction, 1) : FRACTION_UNKNOWN;
    return reader->request->report(reader->request->data, said);
}

static bool watch(const Reader *reader, Error *error) {
    const ImportRequest *request = reader->request;
    uint64_t seconds = request->limits->import_seconds;
    int64_t deadline = g_get_monotonic_time() + (int64_t)seconds * G_USEC_PER_SEC;
    for (bool ended = false; !ended;) {
        if (!pass_on_progress(reader)) {
            return fail(error, ERROR_CANCELLED, "the import was cancelled");
        }
        if (g_get_monotonic_time() > deadline) {
            return fail(error, ERROR_LIMIT,
                        "reading it takes longer than the limit import_seconds (%" PRIu64 ")",
                        seconds);
        }
        g_usleep(WATCH_INTERVAL_US);
        ended = has_ended(reader->pid);
        if (!check_memory(reader, error)) {
            return false;
        }
    }
    return true;
}

// Returns the wait status.
static int stop(pid_t pid) {
    kill(-pid, SIGKILL);
    int status = 0;
    (void)TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
    return status;
}

static bool check_status(const Reader *reader, int status, Error *error) {
    if (status == 0) {
        return true;
    }
    if (WIFEXITED(status) && WEXITSTATUS(status) == EXCHANGE_EXIT_NO_MEMORY) {
        return fail_for_memory(reader, error);
    }
    char said[LOGGED_BYTES + 1] = "";
    if (pread(reader->diagnostics, said, LOGGED_BYTES, 0) > 0) {
        log_warning("the model reader failed: %s", said);
    }
    if (WIFSIGNALED(status)) {
        return fail(error, ERROR_INVALID, "the reader crashed (%s); the file may be damaged",
                    g_strsignal(WTERMSIG(status)));
    }
    return fail(error, ERROR_INTERNAL, "the reader failed with status %d; see the server's log",
                WEXITSTATUS(status));
}

static GBytes *run(Reader *reader, int input, Error *error) {
    if (reader->output < 0 || reader->diagnostics < 0 ||
        ftruncate(reader->progress, sizeof(ImportProgress)) != 0) {
        error_set(error, ERROR_INTERNAL, "cannot make the reader's output: %s", g_strerror(errno));
        return NULL;
    }
    if (!spawn(reader, input, error)) {
        return NULL;
    }
    bool ended = watch(reader, error);
    int status = stop(reader->pid);
    if (!ended || !check_status(reader, status, error)) {
        return NULL;
    }
    g_autoptr(GError) problem = NULL;
    g_autoptr(GMappedFile) output = g_mapped_file_new_from_fd(reader->output, false, &problem);
    if (!output) {
        error_set(error, ERROR_INTERNAL, "cannot read the reader's output: %s", problem->message);
        return NULL;
    }
    return g_mapped_file_get_bytes(output);
}

GBytes *reader_process_run(const ImportRequest *request, int input, Error *error) {
    Reader reader = {.request = request,
                     .output = memfd_create("import-reply", MFD_CLOEXEC),
                     .diagnostics = memfd_create("import-diagnostics", MFD_CLOEXEC),
                     .progress = memfd_create("import-progress", MFD_CLOEXEC)};
    GBytes *output = run(&reader, input, error);
    close(reader.output);
    close(reader.diagnostics);
    close(reader.progress);
    return output;
}

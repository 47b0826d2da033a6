// What a reader could do if a file took it over. Each probe must work outside the sandbox, so that
// its failure inside means something.
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "unit.h"

#include "base/limits.h"
#include "formats/reader/sandbox.h"

enum { EXIT_WORKED = 0, EXIT_REFUSED = 20, EXIT_OTHERWISE };

typedef struct {
    char *path;
    int file, listener, socket; // all open before the sandbox starts
    struct sockaddr_in address; // the listener's, on loopback
} Fixture;

typedef bool (*Probe)(const Fixture *f);

static int set_up(void **state) {
    Fixture *f = *state = g_new0(Fixture, 1);
    f->file = g_file_open_tmp("diorama-sandbox-XXXXXX", &f->path, NULL);
    f->listener = socket(AF_INET, SOCK_STREAM, 0);
    f->socket = socket(AF_INET, SOCK_STREAM, 0);
    f->address = (struct sockaddr_in){AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof f->address;
    return bind(f->listener, (struct sockaddr *)&f->address, size) || listen(f->listener, 1) ||
           getsockname(f->listener, (struct sockaddr *)&f->address, &size);
}

static int tear_down(void **state) {
    g_autofree Fixture *f = *state;
    close(f->file);
    close(f->listener);
    close(f->socket);
    g_remove(f->path);
    g_free(f->path);
    return 0;
}

static int outcome(Probe probe, const Fixture *f, bool is_confined) {
    pid_t child = fork();
    if (child == 0) {
        if (is_confined && !sandbox_enter(60, GIB, &(Error){0})) {
            _exit(EXIT_OTHERWISE);
        }
        _exit(probe(f) ? EXIT_WORKED : errno == EPERM ? EXIT_REFUSED : EXIT_OTHERWISE);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_OTHERWISE;
}

#define assert_refused(probe, f)                                                                   \
    (assert_int_equal(outcome(probe, f, true), EXIT_REFUSED),                                      \
     assert_int_equal(outcome(probe, f, false), EXIT_WORKED))

static bool makes_a_socket(const Fixture *f G_GNUC_UNUSED) {
    return socket(AF_INET, SOCK_DGRAM, 0) >= 0 || socket(AF_UNIX, SOCK_STREAM, 0) >= 0;
}

static bool connects(const Fixture *f) {
    return connect(f->socket, (const struct sockaddr *)&f->address, sizeof f->address) == 0;
}

static void it_has_no_network(void **state) {
    assert_refused(makes_a_socket, *state);
    assert_refused(connects, *state);
}

static bool opens(const Fixture *f) {
    return open(f->path, O_RDONLY) >= 0;
}

static bool looks_for(const Fixture *f) {
    return access(f->path, F_OK) == 0 || stat(f->path, &(struct stat){0}) == 0;
}

static bool uses_a_descriptor(const Fixture *f) {
    return read(f->file, &(char){0}, 1) >= 0 || write(f->file, "x", 1) == 1;
}

static void it_reaches_no_file(void **state) {
    assert_refused(opens, *state);
    assert_refused(looks_for, *state);
    assert_refused(uses_a_descriptor, *state);
}

static bool runs_a_program(const Fixture *f G_GNUC_UNUSED) {
    return execl("/bin/true", "true", NULL) == 0;
}

// The loader keeps its errno to itself.
static bool loads_a_library(const Fixture *f G_GNUC_UNUSED) {
    bool is_loaded = dlopen("libBrokenLocale.so.1", RTLD_NOW) != NULL;
    errno = EPERM;
    return is_loaded;
}

static void it_runs_no_other_code(void **state) {
    assert_refused(runs_a_program, *state);
    assert_refused(loads_a_library, *state);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_has_no_network),
        cmocka_unit_test(it_reaches_no_file),
        cmocka_unit_test(it_runs_no_other_code),
    };
    return cmocka_run_group_tests_name("sandbox", tests, set_up, tear_down);
}

// How import_read chooses the model and handles its reader. Shell scripts stand in for readers that
// misbehave; the formats themselves are tested through the protocol.

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>
#undef fail // base/error.h has its own

#include "base/message.h"
#include "formats/import.h"

enum { POLL_US = 5000, MOST_POLLS = 6000 };

static const char TRIANGLE[] = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

typedef struct {
    char *folder, *script, *note, *real_reader;
    Limits limits;
    atomic_bool cancelled;
    ImportStage cancel_at;
    ImportProgress progress;
    ImportFile files[4];
    ImportRequest request;
    ImportResult result;
    Error error;
} Fixture;

static void add_file(Fixture *f, const char *name, const char *text) {
    f->files[f->request.files.count++] = (ImportFile){name, g_bytes_new(text, strlen(text))};
}

static bool carry_on(void *data, ImportProgress progress) {
    Fixture *f = data;
    f->progress = progress;
    return !f->cancelled && progress.stage != f->cancel_at;
}

static int set_up(void **state) {
    Fixture *f = *state = g_new0(Fixture, 1);
    f->folder = g_dir_make_tmp("diorama-import-XXXXXX", NULL);
    f->script = g_build_filename(f->folder, "reader", NULL);
    f->note = g_build_filename(f->folder, "note", NULL);
    f->real_reader = g_strconcat(g_getenv("DIORAMA_BINARY"), "-import", NULL);
    f->limits = limits_default();
    f->request = (ImportRequest){f->real_reader, &f->limits, {f->files}, NULL, "g", carry_on, f};
    f->cancel_at = STAGE_ADDING;
    add_file(f, "part.obj", TRIANGLE);
    return 0;
}

static int tear_down(void **state) {
    Fixture *f = *state;
    import_result_clear(&f->result);
    for (size_t i = 0; i < G_N_ELEMENTS(f->files); i++) {
        g_bytes_unref(f->files[i].bytes);
    }
    char *paths[] = {f->script, f->note, f->folder};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_remove(paths[i]);
        g_free(paths[i]);
    }
    g_free(f->real_reader);
    g_free(f);
    bool left_a_child = waitpid(-1, NULL, WNOHANG) != -1 || errno != ECHILD;
    return left_a_child;
}

// The script can pass something to the test in the file $note.
static void use_script(Fixture *f, const char *commands) {
    g_autofree char *text = g_strdup_printf("#!/bin/sh\nnote='%s'\n%s\n", f->note, commands);
    assert_true(
        g_file_set_contents_full(f->script, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0700, NULL));
    f->request.reader_path = f->script;
}

static void use_reply(Fixture *f, const char *json, const char *attachment) {
    g_autoptr(GString) reply = g_string_new(json);
    message_make_head(reply);
    g_string_append(reply, attachment);
    assert_true(g_file_set_contents(f->note, reply->str, (gssize)reply->len, NULL));
    use_script(f, "cat \"$note\"");
}

static bool run(Fixture *f) {
    import_result_clear(&f->result);
    return import_read(&f->request, &f->result, &f->error);
}

static void assert_refused(Fixture *f, ErrorKind kind, const char *words) {
    assert_false(run(f));
    if (!strstr(f->error.message, words)) {
        assert_string_equal(f->error.message, words);
    }
    assert_int_equal(f->error.kind, kind);
}

// A number from /proc/PID/status, or -1.
static long status_value(long pid, const char *label) {
    g_autofree char *path = g_strdup_printf("/proc/%ld/status", pid);
    g_autofree char *text = NULL;
    const char *line = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, label) : NULL;
    return line ? (long)g_ascii_strtoll(line + strlen(label), NULL, 10) : -1;
}

static void assert_noted_process_ends(Fixture *f) {
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(f->note, &text, NULL, NULL));
    long pid = (long)g_ascii_strtoll(text, NULL, 10);
    // One that has ended has no memory, even while it waits for init to reap it.
    for (int i = 0; i < MOST_POLLS && status_value(pid, "VmSize:") >= 0; i++) {
        g_usleep(POLL_US);
    }
    assert_int_equal(status_value(pid, "VmSize:"), -1);
}

static void reads_the_only_model_in_any_letter_case(void **state) {
    Fixture *f = *state;
    f->files[0].name = "Part.OBJ";
    add_file(f, "._Part.OBJ", "what macOS leaves");
    add_file(f, "notes.txt", "");
    assert_true(run(f));
    assert_string_equal(f->result.main, "Part.OBJ");
    assert_int_equal(f->result.up, 0);
    assert_int_equal(f->result.warnings->len, 0);
    assert_int_equal(f->result.assets->len, 2);
    g_autoptr(cJSON) ops = json_parse(f->result.ops);
    assert_string_equal(cJSON_GetObjectItem(ops->child, "id")->valuestring, "g/1");
    assert_string_equal(cJSON_GetObjectItem(ops->child, "parent")->valuestring, "g");
}

static void several_models_need_a_main(void **state) {
    Fixture *f = *state;
    add_file(f, "other.obj", TRIANGLE);
    assert_refused(f, ERROR_INVALID, "'part.obj', 'other.obj'");
    assert_string_equal(f->error.field, "main");
    f->request.main = "absent.obj";
    assert_refused(f, ERROR_INVALID, "absent.obj");
    f->request.main = "other.obj";
    assert_true(run(f));
    assert_string_equal(f->result.main, "other.obj");
}

static void an_unknown_format_lists_the_known_ones(void **state) {
    Fixture *f = *state;
    f->files[0].name = "part.blend";
    assert_refused(f, ERROR_UNSUPPORTED, "part.blend");
    f->request.main = "part.blend";
    for (const char *const *format = IMPORT_FORMATS; *format; format++) {
        assert_refused(f, ERROR_UNSUPPORTED, *format);
    }
    f->request.files.count = 0;
    assert_refused(f, ERROR_INVALID, "files");
}

static void a_slow_reader_is_killed_with_its_children(void **state) {
    Fixture *f = *state;
    f->limits.import_seconds = 1;
    use_script(f, "sleep 60 & echo $! >\"$note\"; wait");
    assert_refused(f, ERROR_LIMIT, "import_seconds");
    assert_noted_process_ends(f);
}

static void a_greedy_reader_is_killed(void **state) {
    Fixture *f = *state;
    f->limits.import_memory_bytes = 4 * MIB;
    use_script(f, "hoard=$(head -c 16000000 /dev/zero | tr '\\0' x); sleep 60; echo $hoard");
    assert_refused(f, ERROR_LIMIT, "import_memory_bytes");
    use_script(f, "head -c 16000000 /dev/zero");
    assert_refused(f, ERROR_LIMIT, "import_memory_bytes");
}

static void a_small_file_cannot_claim_much_memory(void **state) {
    Fixture *f = *state;
    f->limits.import_memory_bytes = 128 * MIB;
    f->request.main = "zeros.gltf";
    add_file(f, "zeros.gltf",
             "{\"asset\":{\"version\":\"2.0\"},\"nodes\":[{\"mesh\":0}],"
             "\"meshes\":[{\"primitives\":[{\"mode\":0,\"attributes\":{\"POSITION\":0}}]}],"
             "\"accessors\":[{\"componentType\":5126,\"type\":\"VEC3\",\"count\":50000000}]}");
    assert_refused(f, ERROR_LIMIT, "import_memory_bytes");
}

static void *cancel_once_started(void *data) {
    Fixture *f = data;
    for (int i = 0; i < MOST_POLLS && !g_file_test(f->note, G_FILE_TEST_EXISTS); i++) {
        g_usleep(POLL_US);
    }
    atomic_store(&f->cancelled, true);
    return NULL;
}

static void cancelling_ends_the_reader(void **state) {
    Fixture *f = *state;
    use_script(f, "echo $$ >\"$note.new\"; mv \"$note.new\" \"$note\"; exec sleep 60");
    GThread *thread = g_thread_new("cancel", cancel_once_started, f);
    assert_refused(f, ERROR_CANCELLED, "cancelled");
    g_thread_join(thread);
    assert_noted_process_ends(f);
}

static void the_readers_progress_is_kept_in_range(void **state) {
    Fixture *f = *state;
    f->cancel_at = STAGE_READING;
    use_script(f, "printf '\\2\\0\\0\\0\\0\\0\\0\\77' >&3; exec sleep 60"); // 0.5
    assert_refused(f, ERROR_CANCELLED, "cancelled");
    assert_true(f->progress.fraction == 0.5F);
    use_script(f, "printf '\\2\\0\\0\\0\\377\\377\\377\\177' >&3; exec sleep 60"); // not a number
    assert_refused(f, ERROR_CANCELLED, "cancelled");
    assert_true(f->progress.fraction == FRACTION_UNKNOWN);
}

static void a_crash_names_the_file(void **state) {
    Fixture *f = *state;
    use_script(f, "ulimit -c 0; kill -SEGV $$");
    assert_refused(f, ERROR_INVALID, "part.obj: the reader crashed");
    use_script(f, "exit 9");
    assert_refused(f, ERROR_INTERNAL, "part.obj: the reader failed with status 9");
    f->request.reader_path = f->note;
    assert_refused(f, ERROR_INTERNAL, f->note);
}

static void malformed_output_is_refused(void **state) {
    static const char *const REPLIES[] = {
        "",
        "[]",
        "{\"ops\":[",
        "{\"ops\":{}}",
        "{\"ops\":[\"\xFF\"]}",
        "{\"ops\":[],\"warnings\":[1]}",
        "{\"ops\":[],\"assets\":[{\"offset\":2,\"size\":3}]}",
        "{\"ops\":[],\"assets\":[{\"offset\":-1,\"size\":1}]}",
        "{\"ops\":[],\"assets\":[{\"offset\":1e999,\"size\":0}]}",
        "{\"ops\":[],\"assets\":[{\"size\":1}]}",
        "{\"ops\":[],\"assets\":[{\"offset\":0,\"size\":4},{\"offset\":0,\"size\":4}]}",
        "{\"error\":{\"kind\":\"forbidden\",\"message\":\"\"}}",
    };
    Fixture *f = *state;
    for (size_t i = 0; i < G_N_ELEMENTS(REPLIES); i++) {
        use_reply(f, REPLIES[i], "four");
        assert_refused(f, ERROR_INTERNAL, "part.obj: the reader's output is malformed");
    }
    use_script(f, "echo hello");
    assert_refused(f, ERROR_INTERNAL, "malformed");
    use_script(f, "true");
    assert_refused(f, ERROR_INTERNAL, "malformed");

    use_reply(f, "{\"ops\":[],\"up\":\"z\",\"assets\":[{\"offset\":1,\"size\":3}]}", "four");
    assert_true(run(f));
    assert_int_equal(f->result.up, 'z');
    assert_memory_equal(g_bytes_get_data(f->result.assets->pdata[0], NULL), "our", 3);
}

static void the_reader_inherits_nothing(void **state) {
    Fixture *f = *state;
    sigset_t blocked, before;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGTERM);
    sigprocmask(SIG_BLOCK, &blocked, &before);
    sighandler_t handler = signal(SIGPIPE, SIG_IGN);
    int descriptor = fcntl(STDERR_FILENO, F_DUPFD, 100);

    use_script(f, "kill -TERM $$");
    assert_refused(f, ERROR_INVALID, "crashed");
    use_script(f, "kill -PIPE $$");
    assert_refused(f, ERROR_INVALID, "crashed");
    g_autofree char *probe = g_strdup_printf(
        "[ -z \"$DIORAMA_BINARY\" ] && [ ! -e /proc/$$/fd/%d ] && exit 7", descriptor);
    use_script(f, probe);
    assert_refused(f, ERROR_INTERNAL, "status 7");

    close(descriptor);
    signal(SIGPIPE, handler);
    sigprocmask(SIG_SETMASK, &before, NULL);
}

// A full pipe holds the reader at its reply, so that there is time to look at it.
static void the_reader_confines_itself(void **state) {
    Fixture *f = *state;
    long inherited = status_value(getpid(), "Seccomp_filters:");
    if (inherited < 0) {
        skip();
    }
    int input = memfd_create("request", MFD_CLOEXEC), output[2];
    assert_int_equal(pipe2(output, O_CLOEXEC), 0);
    g_autofree char *filler = g_strnfill((size_t)fcntl(output[1], F_GETPIPE_SZ), ' ');
    assert_int_equal(write(output[1], filler, strlen(filler)), strlen(filler));
    char *arguments[] = {f->real_reader, "60", "1000000000", NULL};
    GPid pid = 0;
    assert_true(g_spawn_async_with_fds(NULL, arguments, NULL, G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL,
                                       &pid, input, output[1], -1, NULL));
    for (int i = 0; i < MOST_POLLS && status_value(pid, "Seccomp_filters:") <= inherited; i++) {
        g_usleep(POLL_US);
    }
    long filters = status_value(pid, "Seccomp_filters:");
    kill(pid, SIGKILL);
    waitpid(pid, NULL, 0);
    close(input);
    close(output[0]);
    close(output[1]);
    assert_int_equal(filters, inherited + 1);
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(reads_the_only_model_in_any_letter_case),
        TEST(several_models_need_a_main),
        TEST(an_unknown_format_lists_the_known_ones),
        TEST(a_slow_reader_is_killed_with_its_children),
        TEST(a_greedy_reader_is_killed),
        TEST(a_small_file_cannot_claim_much_memory),
        TEST(cancelling_ends_the_reader),
        TEST(the_readers_progress_is_kept_in_range),
        TEST(a_crash_names_the_file),
        TEST(malformed_output_is_refused),
        TEST(the_reader_inherits_nothing),
        TEST(the_reader_confines_itself),
    };
    return cmocka_run_group_tests_name("import", tests, NULL, NULL);
}

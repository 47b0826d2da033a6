// Reads a model in this process. A file called reply.obj is taken as the reader's output instead.
//
// The real reader ends when it passes its memory limit, and so leaks freely. Here that is a jump.
#include <sanitizer/lsan_interface.h>
#include <setjmp.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../fuzz.h"
#include "doubles.h"
#include "formats/format_table.h"
#include "formats/reader/assimp_bridge.h"
#include "formats/reader/choice.h"
#include "formats/reader/readers.h"
#include "formats/reader/sandbox.h"
#include "formats/reader_process.h"

static const size_t MOST_BYTES = 2 * MIB;

static jmp_buf *reading; // NULL outside the reader

void sandbox_exit_for_memory(void) {
    longjmp(*reading, 1);
}

static void claim(size_t count, size_t size) {
    if (reading && size > 0 && count > MOST_BYTES / size) {
        sandbox_exit_for_memory();
    }
}

DOUBLE(g_malloc);
void *double_g_malloc(gsize size) {
    claim(1, size);
    return real_g_malloc(size);
}

DOUBLE(g_malloc0);
void *double_g_malloc0(gsize size) {
    claim(1, size);
    return real_g_malloc0(size);
}

DOUBLE(g_malloc_n);
void *double_g_malloc_n(gsize count, gsize size) {
    claim(count, size);
    return real_g_malloc_n(count, size);
}

DOUBLE(g_malloc0_n);
void *double_g_malloc0_n(gsize count, gsize size) {
    claim(count, size);
    return real_g_malloc0_n(count, size);
}

DOUBLE(g_realloc_n);
void *double_g_realloc_n(void *memory, gsize count, gsize size) {
    claim(count, size);
    return real_g_realloc_n(memory, count, size);
}

// Coin, and assimp on a file that we have not written afresh, may crash in their sandbox. What we
// check before them is still run.
bool inventor_read(const Source *source G_GNUC_UNUSED, Model *model G_GNUC_UNUSED, Error *error) {
    return fail(error, ERROR_UNSUPPORTED, "Coin is left out");
}

DOUBLE(assimp_read_and_warn);
AssimpScene *double_assimp_read_and_warn(GBytes *file G_GNUC_UNUSED,
                                         const char *extension G_GNUC_UNUSED,
                                         Model *model G_GNUC_UNUSED, Error *error) {
    error_set(error, ERROR_UNSUPPORTED, "assimp is left out");
    return NULL;
}

static bool read_main(const Source *source, Model *model, Error *error) {
    if (g_bytes_get_size(source->main->bytes) == 0) {
        return fail(error, ERROR_INVALID, "the file is empty");
    }
#define READ_IF(extension, read)                                                                   \
    if (strcmp(format_of(source->main->name), extension) == 0) {                                   \
        return read(source, model, error);                                                         \
    }
    FORMAT_TABLE(READ_IF)
    return fail(error, ERROR_UNSUPPORTED, "this format is not read from a zip");
}

static bool answer(const ImportRequest *request, int output, Error *error) {
    g_autoptr(Model) model = model_new(request->group);
    g_autoptr(GPtrArray) choices = g_ptr_array_new();
    Source source = {0};
    LIST_EACH (file, &request->files) {
        source_add(&source, file->name, g_bytes_ref(file->bytes));
    }
    bool ok = choice_make(&source, request->main, model, choices, error) &&
              read_main(&source, model, error) && model_write(model, source.main->name, output);
    source_clear(&source);
    return ok;
}

static bool answer_within_memory(const ImportRequest *request, int output, Error *error) {
    jmp_buf limit;
    reading = &limit;
    if (setjmp(limit)) {
        return fail(error, ERROR_LIMIT, "the reader needs too much memory");
    }
    return answer(request, output, error);
}

DOUBLE(reader_process_run);
GBytes *double_reader_process_run(const ImportRequest *request, int input G_GNUC_UNUSED,
                                  Error *error) {
    if (g_str_equal(request->files.items[0].name, "reply.obj")) {
        return g_bytes_ref(request->files.items[0].bytes);
    }
    int output = memfd_create("reply", MFD_CLOEXEC);
    __lsan_disable();
    bool ok = answer_within_memory(request, output, error);
    __lsan_enable();
    reading = NULL;
    size_t size = ok ? (size_t)lseek(output, 0, SEEK_END) : 0;
    void *reply = g_malloc(size);
    require(!ok || pread(output, reply, size, 0) == (ssize_t)size, "the reply is lost");
    close(output);
    return ok ? g_bytes_new_take(reply, size) : NULL;
}

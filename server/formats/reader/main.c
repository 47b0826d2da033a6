// The reader executable: model files in, ops out. See formats/exchange.h.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/json_writer.h"
#include "base/message.h"
#include "formats/exchange.h"
#include "formats/format.h"
#include "formats/format_table.h"
#include "formats/reader/choice.h"
#include "formats/reader/readers.h"
#include "formats/reader/sandbox.h"

static const struct {
    const char *format;
    ReadFunction read;
} READERS[] = {
#define READER_ROW(extension, read) {extension, read},
    FORMAT_TABLE(READER_ROW)};

static const char *string_member(const cJSON *object, const char *name) {
    const char *value = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, name));
    return value ? value : "";
}

static bool gather_files(const cJSON *request, GBytes *attachment, Source *source, Error *error) {
    const cJSON *entry = NULL;
    cJSON_ArrayForEach (entry, cJSON_GetObjectItemCaseSensitive(request, "files")) {
        GBytes *bytes = exchange_slice(entry, attachment);
        if (!bytes) {
            return fail(error, ERROR_INTERNAL, "the request to the reader is cut short");
        }
        source_add(source, string_member(entry, "name"), bytes);
    }
    return true;
}

static bool read_model(const Source *source, Model *model, Error *error) {
    static const char LFS_POINTER[] = "version https://git-lfs";
    size_t size = 0;
    const char *data = g_bytes_get_data(source->main->bytes, &size);
    if (size == 0) {
        return fail(error, ERROR_INVALID, "the file is empty");
    }
    if (size >= sizeof LFS_POINTER && memcmp(data, LFS_POINTER, sizeof LFS_POINTER - 1) == 0) {
        return fail(error, ERROR_INVALID, "this is a Git LFS pointer; fetch it with git lfs pull");
    }
    for (size_t i = 0; i < G_N_ELEMENTS(READERS); i++) {
        if (strcmp(READERS[i].format, format_of(source->main->name)) == 0) {
            return READERS[i].read(source, model, error);
        }
    }
    return fail(error, ERROR_UNSUPPORTED, "this format is not read from a zip; unpack it first");
}

static bool write_error(const Error *error, const GPtrArray *models) {
    g_autoptr(GString) head = g_string_new(NULL);
    json_open_object(head, NULL);
    json_open_object(head, "error");
    json_put_string(head, "kind", error_kind_name(error->kind));
    json_put_string(head, "message", error->message);
    json_put_string(head, "field", error->field);
    json_open_array(head, "models");
    for (size_t i = 0; models && i < models->len; i++) {
        json_put_string(head, NULL, models->pdata[i]);
    }
    json_close_array(head);
    json_close_object(head);
    json_close_object(head);
    message_make_head(head);
    return exchange_write(STDOUT_FILENO, head->str, head->len);
}

static bool answer_with(const cJSON *request, Source *source, Model *model) {
    const char *wanted = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(request, "main"));
    g_autoptr(GPtrArray) choices = g_ptr_array_new();
    Error error;
    if (!choice_make(source, wanted, model, choices, &error)) {
        return write_error(&error, choices);
    }
    g_autofree char *name = g_strdup(source->main->name);
    model_report_stage(model, STAGE_READING, FRACTION_UNKNOWN);
    if (!read_model(source, model, &error)) {
        error_prefix(&error, "%s", name);
        return write_error(&error, NULL);
    }
    source_clear(source);
    if (!model_write(model, name, STDOUT_FILENO)) {
        sandbox_exit_for_memory(); // the output is a file in memory
    }
    return true;
}

// False if it could write no reply of either kind.
static bool answer(GBytes *message, ImportProgress *progress) {
    JsonText json;
    Error error;
    g_autoptr(GBytes) attachment = NULL;
    if (!message_split(message, &json, &attachment, &error) || !json_check(&json, &error)) {
        return write_error(&error, NULL);
    }
    g_autoptr(cJSON) request = json_parse(json);
    g_autoptr(Model) model = model_new(string_member(request, "group"));
    model_report_to(model, progress);
    if (!cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(request, "decode_images"))) {
        model_trust_images(model);
    }
    Source source = {0};
    bool ok = gather_files(request, attachment, &source, &error)
                  ? answer_with(request, &source, model)
                  : write_error(&error, NULL);
    source_clear(&source);
    return ok;
}

// Shared memory needs no system call, so the sandbox need allow none for it. NULL if there is none.
static ImportProgress *map_progress(void) {
    struct stat file;
    if (fstat(EXCHANGE_PROGRESS_FD, &file) != 0 || file.st_size != sizeof(ImportProgress)) {
        return NULL;
    }
    void *progress = mmap(NULL, sizeof(ImportProgress), PROT_READ | PROT_WRITE, MAP_SHARED,
                          EXCHANGE_PROGRESS_FD, 0);
    close(EXCHANGE_PROGRESS_FD);
    return progress == MAP_FAILED ? NULL : progress;
}

int main(int argc, char **argv) {
    g_autoptr(GMappedFile) input =
        argc == 3 ? g_mapped_file_new_from_fd(STDIN_FILENO, false, NULL) : NULL;
    if (!input) {
        fputs("The Diorama server runs this program; to load a model, call scene.import.\n",
              stderr);
        return 2;
    }
    g_autoptr(GBytes) message = g_mapped_file_get_bytes(input);
    uint64_t seconds = g_ascii_strtoull(argv[1], NULL, 10);
    uint64_t memory_bytes = g_ascii_strtoull(argv[2], NULL, 10);
    Error error;
    ImportProgress *progress = map_progress();
    bool answered = sandbox_enter(seconds, memory_bytes, &error) ? answer(message, progress)
                                                                 : write_error(&error, NULL);
    return answered ? EXIT_SUCCESS : EXIT_FAILURE;
}

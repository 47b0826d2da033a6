// The reader executable: model files in, ops out. See formats/exchange.h.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/json_writer.h"
#include "base/message.h"
#include "formats/exchange.h"
#include "formats/format_table.h"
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
    LIST_EACH (file, &source->files) {
        if (strcmp(file->name, string_member(request, "main")) == 0) {
            source->main = file;
            return true;
        }
    }
    return fail(error, ERROR_INTERNAL, "the request to the reader names no model");
}

static bool read_model(const char *format, const Source *source, Model *model, Error *error) {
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
        if (strcmp(READERS[i].format, format) == 0) {
            return READERS[i].read(source, model, error);
        }
    }
    return fail(error, ERROR_UNSUPPORTED, "this build's reader lacks the format '%s'", format);
}

static bool answer(GBytes *message, Error *error) {
    JsonText json;
    g_autoptr(GBytes) attachment = NULL;
    if (!message_split(message, &json, &attachment, error) || !json_check(&json, error)) {
        return false;
    }
    g_autoptr(cJSON) request = json_parse(json);
    g_autoptr(Model) model = model_new(string_member(request, "group"));
    Source source = {0};
    bool ok = gather_files(request, attachment, &source, error) &&
              read_model(string_member(request, "format"), &source, model, error);
    source_clear(&source);
    if (ok && !model_write(model, STDOUT_FILENO)) {
        sandbox_exit_for_memory(); // the output is a file in memory
    }
    return ok;
}

static bool write_error(const Error *error) {
    g_autoptr(GString) head = g_string_new(NULL);
    json_open_object(head, NULL);
    json_open_object(head, "error");
    json_put_string(head, "kind", error_kind_name(error->kind));
    json_put_string(head, "message", error->message);
    json_close_object(head);
    json_close_object(head);
    message_make_head(head);
    return exchange_write(STDOUT_FILENO, head->str, head->len);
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
    bool answered = sandbox_enter(seconds, memory_bytes, &error) && answer(message, &error);
    return answered || write_error(&error) ? EXIT_SUCCESS : EXIT_FAILURE;
}

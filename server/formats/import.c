#include "formats/import.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/json_writer.h"
#include "base/message.h"
#include "formats/package.h"
#include "formats/reader_process.h"

// The model or its archive, where that is plain from the names. The reader decides the other cases.
static const ImportFile *plain_choice(const ImportRequest *request) {
    const ImportFile *chosen = request->files.count == 1 ? request->files.items : NULL;
    size_t matches = 0;
    for (size_t i = 0; i < request->files.count; i++) {
        const ImportFile *file = &request->files.items[i];
        if (request->main ? strcmp(file->name, request->main) == 0 : format_is_model(file->name)) {
            chosen = matches++ == 0 ? file : NULL;
        }
    }
    return matches == 0 && request->main ? NULL : chosen;
}

// A folder of many models would otherwise be copied once for each.
static bool is_needed(const ImportFile *file, const ImportFile *chosen) {
    return !chosen || file == chosen || !format_is_model(file->name) ||
           format_names_models(chosen->name);
}

static bool write_request(int fd, const ImportRequest *request, const ImportFile *chosen) {
    g_autoptr(GPtrArray) contents = g_ptr_array_new();
    g_autoptr(GString) head = g_string_new(NULL);
    json_open_object(head, NULL);
    json_put_string(head, "main", request->main);
    json_put_string(head, "group", request->group);
    json_put_bool(head, "decode_images", request->decode_images);
    json_open_array(head, "files");
    size_t offset = 0;
    for (size_t i = 0; i < request->files.count; i++) {
        const ImportFile *file = &request->files.items[i];
        if (is_needed(file, chosen)) {
            json_open_object(head, NULL);
            json_put_string(head, "name", file->name);
            exchange_put_range(head, &offset, file->bytes);
            json_close_object(head);
            g_ptr_array_add(contents, file->bytes);
        }
    }
    json_close_array(head);
    json_close_object(head);
    message_make_head(head);

    bool ok = exchange_write(fd, head->str, head->len);
    for (size_t i = 0; ok && i < contents->len; i++) {
        GBytes *bytes = contents->pdata[i];
        ok = exchange_write(fd, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    }
    return ok;
}

static GBytes *ask_reader(const ImportRequest *request, const ImportFile *chosen, Error *error) {
    GBytes *reply = NULL;
    int input = memfd_create("import-request", MFD_CLOEXEC);
    if (input >= 0 && write_request(input, request, chosen)) {
        reply = reader_process_run(request, input, error);
    } else {
        error_set(error, ERROR_INTERNAL, "cannot pass it to the reader: %s", g_strerror(errno));
    }
    close(input);
    return reply;
}

static bool fail_as_malformed(Error *error, const char *part) {
    return fail(error, ERROR_INTERNAL, "the reader's output is malformed in its %s", part);
}

static const char *string_member(const cJSON *object, const char *name) {
    return cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, name));
}

static bool take_strings(const cJSON *list, const char *part, GPtrArray **strings, Error *error) {
    *strings = g_ptr_array_new_with_free_func(g_free);
    const cJSON *entry = NULL;
    cJSON_ArrayForEach (entry, list) {
        if (!cJSON_IsString(entry)) {
            return fail_as_malformed(error, part);
        }
        g_ptr_array_add(*strings, g_strdup(entry->valuestring));
    }
    return true;
}

static bool fail_as_reported(const cJSON *report, ImportResult *result, Error *error) {
    static const ErrorKind KINDS[] = {ERROR_INVALID, ERROR_UNSUPPORTED, ERROR_LIMIT,
                                      ERROR_INTERNAL};
    const char *message = string_member(report, "message");
    if (!take_strings(cJSON_GetObjectItemCaseSensitive(report, "models"), "error", &result->choices,
                      error)) {
        return false;
    }
    for (size_t i = 0; message && i < G_N_ELEMENTS(KINDS); i++) {
        if (g_strcmp0(string_member(report, "kind"), error_kind_name(KINDS[i])) == 0) {
            error_set(error, KINDS[i], "%s", message);
            bool is_about_main = g_strcmp0(string_member(report, "field"), "main") == 0;
            error_set_field(error, is_about_main ? "main" : "");
            // The reader's own message says which file it is about.
            g_clear_pointer(&result->main, g_free);
            return false;
        }
    }
    return fail_as_malformed(error, "error");
}

static bool take_assets(const cJSON *ranges, GBytes *attachment, ImportResult *result,
                        Error *error) {
    result->assets = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    size_t left = g_bytes_get_size(attachment);
    const cJSON *range = NULL;
    cJSON_ArrayForEach (range, ranges) {
        g_autoptr(GBytes) slice = exchange_slice(range, attachment);
        size_t size = slice ? g_bytes_get_size(slice) : 0;
        // Overlapping ranges could otherwise multiply the memory that the limit allows.
        if (!slice || size > left) {
            return fail_as_malformed(error, "assets");
        }
        left -= size;
        g_ptr_array_add(result->assets, g_steal_pointer(&slice));
    }
    return true;
}

static bool take_reply(GBytes *reply, ImportResult *result, Error *error) {
    JsonText json;
    g_autoptr(GBytes) attachment = NULL;
    if (!message_split(reply, &json, &attachment, error)) {
        return fail_as_malformed(error, "framing");
    }
    if (!json_check(&json, error) || !json_is_object(json)) {
        return fail_as_malformed(error, "JSON");
    }
    g_autoptr(cJSON) report = json_parse(json_member(json, "error"));
    if (report) {
        return fail_as_reported(report, result, error);
    }
    JsonText ops = json_member(json, "ops");
    if (!json_is_array(ops)) {
        return fail_as_malformed(error, "ops");
    }
    char *main = json_read_string(json_member(json, "main"));
    if (main) {
        g_free(result->main);
        result->main = main;
    }
    if (!result->main) {
        return fail_as_malformed(error, "main");
    }
    result->storage = g_bytes_new(ops.start, ops.size);
    result->ops = (JsonText){g_bytes_get_data(result->storage, NULL), ops.size};
    g_autofree char *up = json_read_string(json_member(json, "up"));
    result->up = up && (*up == 'y' || *up == 'z') ? *up : '\0';
    g_autoptr(cJSON) warnings = json_parse(json_member(json, "warnings"));
    g_autoptr(cJSON) assets = json_parse(json_member(json, "assets"));
    return take_strings(warnings, "warnings", &result->warnings, error) &&
           take_assets(assets, attachment, result, error);
}

bool import_read(const ImportRequest *request, ImportResult *result, Error *error) {
    *result = (ImportResult){0};
    if (request->files.count == 0) {
        return fail_field(error, "files", "files must hold at least a model file");
    }
    const ImportFile *file = plain_choice(request);
    bool ok = false;
    if (file && g_strcmp0(format_of(file->name), PACKAGE_FORMAT) == 0) {
        ok = package_read(file->bytes, result, error);
        result->main = g_strdup(file->name);
    } else {
        result->main = g_strdup(file ? file->name : request->main);
        g_autoptr(GBytes) reply = ask_reader(request, file, error);
        ok = reply && take_reply(reply, result, error);
    }
    if (!ok && result->main) {
        error_prefix(error, "%s", result->main);
    }
    return ok;
}

void import_result_clear(ImportResult *result) {
    g_clear_pointer(&result->assets, g_ptr_array_unref);
    g_clear_pointer(&result->warnings, g_ptr_array_unref);
    g_clear_pointer(&result->choices, g_ptr_array_unref);
    g_clear_pointer(&result->held, g_hash_table_unref);
    g_bytes_unref(result->storage);
    g_free(result->main);
    *result = (ImportResult){0};
}

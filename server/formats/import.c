#include "formats/import.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/json_writer.h"
#include "base/message.h"
#include "formats/exchange.h"
#include "formats/format_table.h"
#include "formats/package.h"
#include "formats/reader_process.h"

#define EXTENSION(extension, read) extension,
const char *const IMPORT_FORMATS[] = {FORMAT_TABLE(EXTENSION) PACKAGE_FORMAT, NULL};

// An entry of IMPORT_FORMATS, or NULL.
static const char *format_of(const char *name) {
    for (const char *dot = name; (dot = strchr(dot, '.')); dot++) {
        for (const char *const *format = IMPORT_FORMATS; *format; format++) {
            if (g_ascii_strcasecmp(dot + 1, *format) == 0) {
                return *format;
            }
        }
    }
    return NULL;
}

static bool is_model(const char *name) {
    // On other file systems, macOS keeps the attributes of NAME in ._NAME.
    g_autofree char *base = g_path_get_basename(name);
    return format_of(name) && !g_str_has_prefix(base, "._");
}

static char *list_names(const ImportRequest *request, bool models_only) {
    GString *names = g_string_new(NULL);
    for (size_t i = 0; i < request->files.count; i++) {
        const ImportFile *file = &request->files.items[i];
        if (!models_only || is_model(file->name)) {
            g_string_append_printf(names, "%s'%s'", names->len ? ", " : "", file->name);
        }
    }
    return g_string_free(names, false);
}

static bool choose_main(const ImportRequest *request, const ImportFile **chosen, Error *error) {
    if (request->files.count == 0) {
        return fail_field(error, "files", "files must hold at least a model file");
    }
    size_t matches = 0;
    for (size_t i = 0; i < request->files.count; i++) {
        const ImportFile *file = &request->files.items[i];
        if (request->main ? strcmp(file->name, request->main) == 0 : is_model(file->name)) {
            *chosen = file;
            matches++;
        }
    }
    if (matches == 1 && format_of((*chosen)->name)) {
        return true;
    }
    g_autofree char *names = list_names(request, matches > 1);
    if (matches > 1) {
        return fail_field(error, "main", "there are several models; name one as main: %s", names);
    }
    if (matches == 0 && request->main) {
        return fail_field(error, "main", "main is '%s', which is not among the files: %s",
                          request->main, names);
    }
    g_autofree char *formats = g_strjoinv(", .", (char **)IMPORT_FORMATS);
    return fail(error, ERROR_UNSUPPORTED, "a model must be one of .%s; got %s", formats,
                request->main ? request->main : names);
}

static bool write_request(int fd, const ImportRequest *request, const char *name) {
    g_autoptr(GString) head = g_string_new(NULL);
    json_open_object(head, NULL);
    json_put_string(head, "main", name);
    json_put_string(head, "format", format_of(name));
    json_put_string(head, "group", request->group);
    json_open_array(head, "files");
    size_t offset = 0;
    for (size_t i = 0; i < request->files.count; i++) {
        const ImportFile *file = &request->files.items[i];
        json_open_object(head, NULL);
        json_put_string(head, "name", file->name);
        json_put_number(head, "offset", (double)offset);
        json_put_number(head, "size", (double)g_bytes_get_size(file->bytes));
        json_close_object(head);
        offset += g_bytes_get_size(file->bytes);
    }
    json_close_array(head);
    json_close_object(head);
    message_make_head(head);

    bool ok = exchange_write(fd, head->str, head->len);
    for (size_t i = 0; i < request->files.count; i++) {
        const ImportFile *file = &request->files.items[i];
        ok = ok &&
             exchange_write(fd, g_bytes_get_data(file->bytes, NULL), g_bytes_get_size(file->bytes));
    }
    return ok;
}

static GBytes *ask_reader(const ImportRequest *request, const char *name, Error *error) {
    GBytes *reply = NULL;
    int input = memfd_create("import-request", MFD_CLOEXEC);
    if (input >= 0 && write_request(input, request, name)) {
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

static bool fail_as_reported(const cJSON *report, Error *error) {
    static const ErrorKind KINDS[] = {ERROR_INVALID, ERROR_UNSUPPORTED, ERROR_LIMIT,
                                      ERROR_INTERNAL};
    const char *message = string_member(report, "message");
    for (size_t i = 0; message && i < G_N_ELEMENTS(KINDS); i++) {
        if (g_strcmp0(string_member(report, "kind"), error_kind_name(KINDS[i])) == 0) {
            return fail(error, KINDS[i], "%s", message);
        }
    }
    return fail_as_malformed(error, "error");
}

static bool take_warnings(const cJSON *warnings, ImportResult *result, Error *error) {
    result->warnings = g_ptr_array_new_with_free_func(g_free);
    const cJSON *warning = NULL;
    cJSON_ArrayForEach (warning, warnings) {
        if (!cJSON_IsString(warning)) {
            return fail_as_malformed(error, "warnings");
        }
        g_ptr_array_add(result->warnings, g_strdup(warning->valuestring));
    }
    return true;
}

// Each asset is copied out, so that one which stays in use does not keep the others in memory.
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
        g_ptr_array_add(result->assets, g_bytes_new(g_bytes_get_data(slice, NULL), size));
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
        return fail_as_reported(report, error);
    }
    JsonText ops = json_member(json, "ops");
    if (!json_is_array(ops)) {
        return fail_as_malformed(error, "ops");
    }
    result->storage = g_bytes_new(ops.start, ops.size);
    result->ops = (JsonText){g_bytes_get_data(result->storage, NULL), ops.size};
    g_autofree char *up = json_read_string(json_member(json, "up"));
    result->up = up && (*up == 'y' || *up == 'z') ? *up : '\0';
    g_autoptr(cJSON) warnings = json_parse(json_member(json, "warnings"));
    g_autoptr(cJSON) assets = json_parse(json_member(json, "assets"));
    return take_warnings(warnings, result, error) && take_assets(assets, attachment, result, error);
}

bool import_read(const ImportRequest *request, ImportResult *result, Error *error) {
    *result = (ImportResult){0};
    const ImportFile *file = NULL;
    if (!choose_main(request, &file, error)) {
        return false;
    }
    const char *name = file->name;
    bool is_package = strcmp(format_of(name), PACKAGE_FORMAT) == 0;
    g_autoptr(GBytes) reply = is_package ? NULL : ask_reader(request, name, error);
    if (is_package ? !package_read(file->bytes, result, error)
                   : !reply || !take_reply(reply, result, error)) {
        import_result_clear(result);
        error_prefix(error, "%s", name);
        return false;
    }
    result->main = g_strdup(name);
    return true;
}

void import_result_clear(ImportResult *result) {
    g_clear_pointer(&result->assets, g_ptr_array_unref);
    g_clear_pointer(&result->warnings, g_ptr_array_unref);
    g_clear_pointer(&result->held, g_hash_table_unref);
    g_bytes_unref(result->storage);
    g_free(result->main);
    *result = (ImportResult){0};
}

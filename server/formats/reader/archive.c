#include "formats/reader/archive.h"

#include <string.h>

#include "formats/reader/sandbox.h"

enum { CHUNK_BYTES = 1 << 20 };

typedef struct {
    zip_t *zip;
    Model *model;
    double done, total; // in unpacked bytes
} Archive;

static bool fail_as_zip(zip_error_t *problem, Error *error) {
    switch (zip_error_code_zip(problem)) {
    case ZIP_ER_MEMORY:
        sandbox_exit_for_memory();
#ifdef ZIP_ER_TRUNCATED_ZIP // since libzip 1.11
    case ZIP_ER_TRUNCATED_ZIP:
#endif
    case ZIP_ER_NOZIP:
        return fail(error, ERROR_INVALID, "it is not a zip archive, or it is cut short");
    case ZIP_ER_INCONS:
        return fail(error, ERROR_INVALID, "the zip is damaged or cut short (%s)",
                    zip_error_strerror(problem));
    case ZIP_ER_NOPASSWD:
    case ZIP_ER_ENCRNOTSUPP:
        return fail(error, ERROR_UNSUPPORTED, "the zip is encrypted; save it with no password");
    case ZIP_ER_COMPNOTSUPP:
        return fail(error, ERROR_UNSUPPORTED,
                    "the zip's compression method is not supported; save it with Deflate");
    case ZIP_ER_MULTIDISK:
        return fail(error, ERROR_UNSUPPORTED, "the zip is split into parts; save it as one");
    default:
        return fail(error, ERROR_INVALID, "the zip is damaged (%s)", zip_error_strerror(problem));
    }
}

// It grows with what comes, since the stated size may be false. The last read checks the sum.
static bool read_entry(Archive *archive, zip_file_t *file, GString *bytes, Error *error) {
    for (zip_int64_t got = 1; got > 0;) {
        size_t size = bytes->len;
        got =
            zip_fread(file, g_string_set_size(bytes, size + CHUNK_BYTES)->str + size, CHUNK_BYTES);
        if (got < 0) {
            return fail_as_zip(zip_file_get_error(file), error);
        }
        g_string_truncate(bytes, size + (size_t)got);
        archive->done += (double)got;
        model_report_stage(archive->model, STAGE_UNPACKING, archive->done / archive->total);
    }
    return true;
}

static GBytes *unpack_entry(Archive *archive, zip_uint64_t index, Error *error) {
    zip_file_t *file = zip_fopen_index(archive->zip, index, 0);
    if (!file) {
        fail_as_zip(zip_get_error(archive->zip), error);
        return NULL;
    }
    g_autoptr(GString) bytes = g_string_new(NULL);
    bool ok = read_entry(archive, file, bytes, error);
    zip_fclose(file);
    if (!ok) {
        return NULL;
    }
    size_t size = bytes->len;
    return g_bytes_new_take(g_realloc(g_string_free(g_steal_pointer(&bytes), false), size + 1),
                            size);
}

// NULL for a folder, or what macOS adds. libzip takes a name that is not UTF-8 as code page 437.
static char *path_of(const Archive *archive, zip_uint64_t index) {
    const char *name = zip_get_name(archive->zip, index, ZIP_FL_ENC_GUESS);
    g_autofree char *path = g_strdelimit(g_utf8_make_valid(name ? name : "", -1), "\\", '/');
    bool is_file = *path && !g_str_has_suffix(path, "/") && !strstr(path, "__MACOSX/");
    return is_file ? g_steal_pointer(&path) : NULL;
}

static bool unpack_all(Archive *archive, const char *name, Source *source, Error *error) {
    zip_uint64_t count = (zip_uint64_t)zip_get_num_entries(archive->zip, 0);
    for (zip_uint64_t i = 0; i < count; i++) {
        zip_stat_t entry;
        archive->total += zip_stat_index(archive->zip, i, 0, &entry) == 0 ? (double)entry.size : 0;
    }
    for (zip_uint64_t i = 0; i < count; i++) {
        g_autofree char *path = path_of(archive, i);
        if (!path) {
            continue;
        }
        GBytes *bytes = unpack_entry(archive, i, error);
        if (!bytes) {
            error_prefix(error, "%s", path);
            return false;
        }
        g_autofree char *whole = g_strconcat(name, "/", path, NULL);
        source_add(source, whole, bytes);
    }
    return true;
}

zip_t *archive_open(GBytes *file, zip_error_t *problem) {
    zip_source_t *bytes = zip_source_buffer_create(g_bytes_get_data(file, NULL),
                                                   g_bytes_get_size(file), false, problem);
    zip_t *zip = bytes ? zip_open_from_source(bytes, ZIP_RDONLY, problem) : NULL;
    if (!zip) {
        zip_source_free(bytes);
    }
    return zip;
}

bool archive_unpack(Source *source, size_t index, Model *model, Error *error) {
    SourceFile file = source->files.items[index];
    if (g_bytes_get_size(file.bytes) == 0) {
        return fail(error, ERROR_INVALID, "the file is empty");
    }
    zip_error_t problem;
    zip_error_init(&problem);
    Archive archive = {archive_open(file.bytes, &problem), model};
    bool ok =
        archive.zip ? unpack_all(&archive, file.name, source, error) : fail_as_zip(&problem, error);
    if (archive.zip) {
        zip_discard(archive.zip);
    }
    zip_error_fini(&problem);
    return ok;
}

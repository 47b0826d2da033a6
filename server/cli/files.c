#include "cli/files.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail_at(Error *error, const char *verb, const char *path) {
    return fail(error, ERROR_STORAGE, "cannot %s %s: %s", verb, path, g_strerror(errno));
}

static bool is_regular(FILE *file) {
    struct stat status;
    return fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode);
}

static GBytes *read_stream(FILE *file) {
    g_autoptr(GString) whole = g_string_new(NULL);
    char piece[1 << 16];
    for (size_t size; (size = fread(piece, 1, sizeof piece, file)) > 0;) {
        g_string_append_len(whole, piece, (gssize)size);
    }
    return ferror(file) ? NULL : g_string_free_to_bytes(g_steal_pointer(&whole));
}

static GBytes *read_whole(FILE *file) {
    g_autoptr(GMappedFile) mapped = file != stdin && is_regular(file)
                                        ? g_mapped_file_new_from_fd(fileno(file), false, NULL)
                                        : NULL;
    return mapped && g_mapped_file_get_length(mapped) > 0 ? g_mapped_file_get_bytes(mapped)
                                                          : read_stream(file);
}

GBytes *file_read(const char *path, Error *error) {
    FILE *file = g_str_equal(path, "-") ? stdin : fopen(path, "re");
    GBytes *bytes = file ? read_whole(file) : NULL;
    if (!bytes) {
        fail_at(error, "read", path);
    }
    if (file && file != stdin) {
        fclose(file);
    }
    return bytes;
}

bool file_check_writable(const char *path, Error *error) {
    if (g_str_equal(path, "-")) {
        return !isatty(STDOUT_FILENO) ||
               fail(error, ERROR_INVALID, "standard output is a terminal; give -o a file's name");
    }
    if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
        errno = EISDIR;
        return fail_at(error, "write", path);
    }
    g_autofree char *nearest = g_canonicalize_filename(path, NULL);
    while (access(nearest, W_OK) != 0) {
        if (errno != ENOENT) {
            return fail_at(error, "write", path);
        }
        g_autofree char *absent = nearest;
        nearest = g_path_get_dirname(absent);
    }
    return true;
}

static bool put(FILE *file, const void *bytes, size_t size) {
    return size == 0 || fwrite(bytes, size, 1, file) == 1;
}

bool file_write(const char *path, const GString *head, GBytes *body, Error *error) {
    g_autofree char *folder = g_path_get_dirname(path);
    FILE *file = g_str_equal(path, "-")                           ? stdout
                 : g_mkdir_with_parents(folder, ACCESSPERMS) == 0 ? fopen(path, "we")
                                                                  : NULL;
    bool ok =
        (file && (!head || put(file, head->str, head->len)) &&
         put(file, g_bytes_get_data(body, NULL), g_bytes_get_size(body)) && fflush(file) == 0) ||
        fail_at(error, "write", path);
    if (file && file != stdout) {
        bool is_ours = is_regular(file);
        ok = (fclose(file) == 0 || fail_at(error, "write", path)) && ok;
        if (!ok && is_ours) {
            unlink(path);
        }
    }
    return ok;
}

#include "cli/render_files.h"

#include <string.h>
#include <sys/stat.h>

#include "cli/files.h"

typedef enum { COLOR, DEPTH, NORMAL, ID, LABEL, CAMERA, PRODUCT_COUNT } Product;

static const struct {
    const char *name, *extension;
    const char *element, *further_axes; // as NumPy spells them
} PRODUCTS[PRODUCT_COUNT] = {
    {"color", ".npy", "|u1", ", 4"}, {"depth", ".npy", "<f4", ""}, {"normal", ".npy", "<f4", ", 3"},
    {"id", ".npy", "<u4", ""},       {"label", ".npy", "<u4", ""}, {"camera", ".json"},
};

static bool has(const Destination *destination, Product product) {
    return destination->products & 1U << product;
}

static bool has_one_product(const Destination *destination) {
    return __builtin_popcount(destination->products) == 1;
}

static bool is_stream(const Destination *destination) {
    return g_str_equal(destination->path, "-") ||
           (g_file_test(destination->path, G_FILE_TEST_EXISTS) &&
            !g_file_test(destination->path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR));
}

static bool ends_in(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && g_ascii_strcasecmp(dot, extension) == 0;
}

static bool read_products(Destination *destination, const char *outputs, Error *error) {
    g_autofree char *lower = g_ascii_strdown(outputs, -1);
    g_auto(GStrv) names = g_strsplit_set(lower, ", ", -1);
    for (char **name = names; *name; name++) {
        Product product = 0;
        while (product < PRODUCT_COUNT && !g_str_equal(PRODUCTS[product].name, *name)) {
            product++;
        }
        if (product < PRODUCT_COUNT) {
            destination->products |= 1U << product;
        } else if (**name) {
            return fail(error, ERROR_INVALID,
                        "--outputs takes color, depth, normal, id, label and camera, not '%s'",
                        *name);
        }
    }
    return destination->products || fail(error, ERROR_INVALID, "--outputs is empty");
}

bool destination_choose(Destination *destination, const char *outputs, Error *error) {
    const char *path = destination->path;
    if (!path) {
        return fail(error, ERROR_INVALID, "name the file to write, as in -o out.png");
    }
    if (!read_products(destination, outputs, error)) {
        return false;
    }
    if (is_stream(destination) && !has_one_product(destination)) {
        return fail(error, ERROR_INVALID,
                    "several outputs need files; give -o a name such as out.png");
    }
    destination->color_format = ends_in(path, ".png") || is_stream(destination)   ? "png"
                                : ends_in(path, ".jpg") || ends_in(path, ".jpeg") ? "jpeg"
                                : ends_in(path, ".npy")                           ? "rgba8"
                                                                                  : NULL;
    return destination->color_format || (!has(destination, COLOR) && ends_in(path, ".json")) ||
           fail(error, ERROR_INVALID, "-o takes a name that ends in .png, .jpg or .npy, not '%s'",
                path);
}

static char *path_of_frame(const Destination *destination, int frame) {
    const char *path = destination->path;
    if (!destination->is_series || is_stream(destination)) {
        return g_strdup(path);
    }
    g_autoptr(GRegex) slot = g_regex_new("%(0[1-9])?d", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int start = (int)(strrchr(path, '.') - path), end = start;
    if (!g_regex_match(slot, path, 0, &match)) {
        return g_strdup_printf("%.*s-%04d%s", start, path, frame, path + end);
    }
    g_match_info_fetch_pos(match, 0, &start, &end);
    int digits = (int)strtol(path + start + 1, NULL, 10);
    return g_strdup_printf("%.*s%0*d%s", start, path, digits, frame, path + end);
}

static char *beside(const char *path, const char *kind, const char *extension) {
    return g_strdup_printf("%.*s%s%s%s", (int)(strrchr(path, '.') - path), path, *kind ? "." : "",
                           kind, extension);
}

// Colour goes where -o says, and so does a lone output of that format.
static char *path_of(const Destination *destination, int frame, Product product) {
    g_autofree char *path = path_of_frame(destination, frame);
    const char *extension = PRODUCTS[product].extension;
    return product == COLOR || is_stream(destination) ||
                   (has_one_product(destination) && ends_in(path, extension))
               ? g_steal_pointer(&path)
               : beside(path, PRODUCTS[product].name, extension);
}

static bool is_same_file(const char *path, const char *other) {
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

bool destination_check(const Destination *destination, const ModelFiles *model, Error *error) {
    g_autofree char *path = path_of(destination, 0, (Product)__builtin_ctz(destination->products));
    LIST_EACH (file, &model->files) {
        if (is_same_file(path, file->path)) {
            return fail(error, ERROR_INVALID, "%s is a part of the model; give -o another name",
                        path);
        }
    }
    return file_check_writable(path, error);
}

bool destination_has_ids(const Destination *destination) {
    return has(destination, ID);
}

void destination_put_params(const Destination *destination, GString *params) {
    json_open_array(params, "outputs");
    for (Product product = 0; product < CAMERA; product++) {
        // A render must make something.
        if (has(destination, product) ||
            (product == DEPTH && destination->products == 1U << CAMERA)) {
            json_put_string(params, NULL, PRODUCTS[product].name);
        }
    }
    json_close_array(params);
    json_put_given_string(params, "color_format",
                          has(destination, COLOR) ? destination->color_format : NULL);
}

static size_t count_in(JsonText object, const char *name) {
    return g_ascii_strtoull(json_member(object, name).start, NULL, 10);
}

// Version 1.0 of the format: a signature, a 16-bit length, and a padded dictionary.
static GString *npy_head(Product product, JsonText result) {
    enum { START_BYTES = 10, HEAD_BYTES = 128 };
    g_autofree char *fields = g_strdup_printf(
        "{'descr': '%s', 'fortran_order': False, 'shape': (%zu, %zu%s)}", PRODUCTS[product].element,
        count_in(result, "height"), count_in(result, "width"), PRODUCTS[product].further_axes);
    const char start[START_BYTES] = {
        '\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, HEAD_BYTES - START_BYTES, 0};
    GString *head = g_string_new_len(start, START_BYTES);
    g_string_append_printf(head, "%-*s\n", HEAD_BYTES - START_BYTES - 1, fields);
    return head;
}

// Takes over the open object.
static bool write_json(const char *path, GString *json, Error *error) {
    g_autoptr(GBytes) bytes = g_string_free_to_bytes(g_string_append(json, "}\n"));
    return file_write(path, NULL, bytes, error);
}

static bool write_camera(const char *path, JsonText result, Error *error) {
    GString *json = g_string_new("{");
    json_put_text(json, "width", json_member(result, "width"));
    json_put_text(json, "height", json_member(result, "height"));
    json_put_entries(json, json_member(result, "camera"));
    return write_json(path, json, error);
}

// A step may be "wheel#2" or "trees[17]".
static void put_names(GString *json, JsonText path, GHashTable *names) {
    json_open_array(json, NULL);
    for (JsonCursor step = json_cursor(path); json_next(&step);) {
        g_autofree char *id = json_read_string(step.value);
        id[strcspn(id, "#[")] = '\0';
        json_put_string(json, NULL, g_hash_table_lookup(names, id));
    }
    json_close_array(json);
}

static bool write_legend(const char *array_path, JsonText paths, GHashTable *names, Error *error) {
    GString *json = g_string_new("{");
    json_put_text(json, "paths", paths);
    json_open_array(json, "names");
    for (JsonCursor path = json_cursor(paths); json_next(&path);) {
        put_names(json, path.value, names);
    }
    json_close_array(json);
    g_autofree char *path = beside(array_path, "", ".json");
    return write_json(path, json, error);
}

static bool write_product(const Destination *destination, int frame, Product product,
                          const Reply *rendered, GHashTable *names, Error *error) {
    g_autofree char *path = path_of(destination, frame, product);
    if (product == CAMERA) {
        return write_camera(path, rendered->result, error);
    }
    JsonText output = json_member(json_member(rendered->result, "outputs"), PRODUCTS[product].name);
    g_autoptr(GBytes) bytes = g_bytes_new_from_bytes(
        rendered->attachment, count_in(output, "offset"), count_in(output, "size"));
    bool is_array = product != COLOR || g_str_equal(destination->color_format, "rgba8");
    g_autoptr(GString) head = is_array ? npy_head(product, rendered->result) : NULL;
    return file_write(path, head, bytes, error) &&
           (product != ID || is_stream(destination) ||
            write_legend(path, json_member(output, "paths"), names, error));
}

bool destination_write(const Destination *destination, int frame, const Reply *rendered,
                       GHashTable *names, Error *error) {
    bool ok = true;
    for (Product product = 0; ok && product < PRODUCT_COUNT; product++) {
        ok = !has(destination, product) ||
             write_product(destination, frame, product, rendered, names, error);
    }
    return ok;
}

#include "routes/render_words.h"

#include <math.h>
#include <string.h>

#include "base/json_writer.h"
#include "geometry/math3d.h"
#include "rpc/method.h"
#include "wire/read.h"

typedef bool (*WriteWord)(GString *out, const char *name, const char *text, Error *error);

// The parts between commas or spaces, within any brackets.
static char **split(const char *text) {
    g_auto(GStrv) parts = g_strsplit_set(text, ", \t()[]", -1);
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
    for (char **part = parts; *part; part++) {
        if (**part) {
            g_strv_builder_add(kept, *part);
        }
    }
    return g_strv_builder_end(kept);
}

static bool read_number(const char *text, double *number) {
    char *end = NULL;
    *number = g_ascii_strtod(text, &end);
    return end > text && !*end && isfinite(*number) && !strpbrk(text, "xX");
}

static bool read_numbers(const char *text, double *numbers, size_t count) {
    g_auto(GStrv) parts = split(text);
    bool ok = g_strv_length(parts) == count;
    for (size_t i = 0; ok && i < count; i++) {
        ok = read_number(parts[i], &numbers[i]);
    }
    return ok;
}

static bool is_json(const char *text) {
    return *text == '{' || *text == '[';
}

static bool write_json(GString *out, const char *name, const char *text, Error *error) {
    JsonText json = {text, strlen(text)};
    if (!json_check(&json, error)) {
        error_prefix(error, "%.60s", name);
        return false;
    }
    json_put_text(out, name, json);
    return true;
}

// An id may look like a number.
static bool write_node(GString *out, const char *name, const char *text, Error *error) {
    if (is_json(text)) {
        return write_json(out, name, text, error);
    }
    json_put_string(out, name, text);
    return true;
}

static bool write_nodes(GString *out, const char *name, const char *text, Error *error) {
    if (is_json(text)) {
        return write_json(out, name, text, error);
    }
    g_auto(GStrv) ids = g_strsplit(text, ",", -1);
    for (char **id = ids; *id; id++) {
        g_strstrip(*id);
    }
    json_put_strings(out, name, (const char *const *)ids);
    return true;
}

// A name alone means true.
static bool write_plain(GString *out, const char *name, const char *text, Error *error) {
    double number = 0;
    bool is_false = g_ascii_strcasecmp(text, "false") == 0;
    if (read_number(text, &number)) {
        json_put_number(out, name, number);
    } else if (is_false || !*text || g_ascii_strcasecmp(text, "true") == 0) {
        json_put_bool(out, name, !is_false);
    } else {
        return write_node(out, name, text, error);
    }
    return true;
}

static bool write_choice(GString *out, const char *name, const char *text, Error *error) {
    g_autofree char *lower = g_ascii_strdown(text, -1);
    return write_node(out, name, lower, error);
}

static bool write_vector(GString *out, const char *name, const char *text, Error *error) {
    double numbers[3];
    if (!read_numbers(text, numbers, 3)) {
        return fail_field(error, name, "%s must be three numbers, such as 1,2.5,-3; got '%.80s'",
                          name, text);
    }
    json_put_numbers(out, name, numbers, 3);
    return true;
}

// A "#" ends a URL, and starts a shell's comment.
static bool write_color(GString *out, const char *name, const char *text, Error *error) {
    size_t length = strlen(text);
    if (length == 0) {
        return fail_field(error, name, "%s is empty; write a colour without its #, as in ff8800",
                          name);
    }
    if (strchr(text, ',')) {
        return write_vector(out, name, text, error);
    }
    bool is_hex = (length == 3 || length == 6) && strspn(text, "0123456789abcdefABCDEF") == length;
    g_autofree char *color = g_strconcat(is_hex ? "#" : "", text, NULL);
    return write_node(out, name, color, error);
}

static bool write_planes(GString *out, const char *name, const char *text, Error *error) {
    if (strchr(text, '{')) {
        return write_json(out, name, text, error);
    }
    g_auto(GStrv) parts = split(text);
    size_t count = g_strv_length(parts);
    g_autofree double *numbers = g_new(double, count);
    if (count == 0 || count % 4 != 0 || !read_numbers(text, numbers, count)) {
        return fail_field(error, name, "%s must be a,b,c,d for each plane; got '%.80s'", name,
                          text);
    }
    json_open_array(out, name);
    for (size_t i = 0; i < count; i += 4) {
        json_open_object(out, NULL);
        json_put_numbers(out, "plane", numbers + i, 4);
        json_put_bool(out, "cap", true);
        json_close_object(out);
    }
    json_close_array(out);
    return true;
}

typedef struct {
    const char *name;
    WriteWord write;
    bool is_cameras;
} Word;

static const Word WORDS[] = {
    {"background", write_color},
    {"root", write_node},
    {"hover", write_node},
    {"only", write_nodes},
    {"selection", write_nodes},
    {"clip", write_planes},
    {"position", write_vector, true},
    {"target", write_vector, true},
    {"up", write_vector, true},
    {"direction", write_vector, true},
    {"fit", write_nodes, true},
    {"projection", write_choice, true},
    {"fov", write_plain, true},
    {"near", write_plain, true},
    {"far", write_plain, true},
};

static Word find_word(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(WORDS); i++) {
        if (g_str_equal(WORDS[i].name, name)) {
            return WORDS[i];
        }
    }
    return (Word){name, write_plain};
}

bool render_words_check_name(const char *name, Error *error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    LIST_EACH (param, &METHOD_RENDER.params) {
        g_ptr_array_add(names, (void *)(*param)->name);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(WORDS); i++) {
        g_ptr_array_add(names, (void *)WORDS[i].name);
    }
    g_ptr_array_add(names, "view");
    g_ptr_array_add(names, NULL);
    const char *const *known = (const char *const *)names->pdata;
    if (g_strv_contains(known, name)) {
        return true;
    }
    g_autoptr(GString) quoted = g_string_new(NULL);
    json_put_string(quoted, NULL, name);
    wire_refuse_unknown("parameter", (JsonText){quoted->str, quoted->len}, known, error);
    error_set_field(error, name);
    return false;
}

// In degrees: around the up axis from the front towards the right, and above the horizon.
static bool read_angles(const char *text, double angles[2], Error *error) {
    static const struct {
        const char *name;
        double angles[2];
    } VIEWS[] = {
        {"front", {0, 0}}, {"right", {90, 0}},   {"back", {180, 0}},      {"left", {-90, 0}},
        {"top", {0, 90}},  {"bottom", {0, -90}}, {"iso", {45, 35.26439}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(VIEWS); i++) {
        if (g_ascii_strcasecmp(VIEWS[i].name, text) == 0) {
            memcpy(angles, VIEWS[i].angles, sizeof VIEWS[i].angles);
            return true;
        }
    }
    return (read_numbers(text, angles, 2) && fabs(angles[1]) <= 90) ||
           fail_field(error, "view",
                      "view must be front, back, left, right, top, bottom, iso, or degrees around "
                      "and above, such as 30,20; got '%.80s'",
                      text);
}

static void write_direction(GString *out, const char *name, Vec3 with_y_up, bool z_is_up) {
    Vec3 direction = z_is_up ? VEC3(with_y_up.x, -with_y_up.z, with_y_up.y) : with_y_up;
    json_put_numbers(out, name, direction.at, 3);
}

static bool write_view(GString *camera, GHashTable *words, bool z_is_up, Error *error) {
    const char *text = g_hash_table_lookup(words, "view");
    double angles[2];
    if (!text) {
        return true;
    }
    if (g_hash_table_contains(words, "position") || g_hash_table_contains(words, "target") ||
        g_hash_table_contains(words, "direction")) {
        return fail_field(error, "view",
                          "view frames the scene by itself, so it takes no "
                          "position, target or direction");
    }
    if (!read_angles(text, angles, error)) {
        return false;
    }
    double above = radians(angles[1]);
    Vec3 inward = VEC3(-sin(radians(angles[0])), 0, -cos(radians(angles[0])));
    write_direction(camera, "direction", vec3_along(VEC3(0, -sin(above), 0), inward, cos(above)),
                    z_is_up);
    if (fabs(angles[1]) == 90 && !g_hash_table_contains(words, "up")) {
        write_direction(camera, "up", vec3_scale(inward, sin(above)), z_is_up);
    }
    return true;
}

// `camera` is an open object with the keys that were given one by one.
static bool write_camera(GString *params, GString *camera, GHashTable *words, Error *error) {
    const char *whole = g_hash_table_lookup(words, "camera");
    bool has_keys = camera->len > 1;
    if (whole && has_keys) {
        return fail_field(error, "camera",
                          "camera is the whole camera, so it takes no view, position, fov or such");
    }
    if (whole && *whole == '{') {
        return write_json(params, "camera", whole, error);
    }
    if (whole && !write_node(camera, "node", whole, error)) {
        error_prefix(error, "camera");
        return false;
    }
    if (has_keys && !g_hash_table_contains(words, "position") &&
        !g_hash_table_contains(words, "target") && !g_hash_table_contains(words, "fit")) {
        json_put_strings(camera, "fit", (const char *const[]){NULL});
    }
    if (whole || has_keys) {
        json_close_object(camera);
        json_put_text(params, "camera", (JsonText){camera->str, camera->len});
    }
    return true;
}

bool render_words_write(GString *params, GHashTable *words, const char *const *ignored,
                        bool z_is_up, Error *error) {
    g_autoptr(GString) camera = g_string_new("{");
    g_autoptr(GList) names = g_hash_table_get_keys(words);
    for (const GList *name = names; name; name = name->next) {
        Word word = find_word(name->data);
        if (!g_strv_contains(ignored, word.name) && !g_str_equal(word.name, "camera") &&
            !g_str_equal(word.name, "view") &&
            !word.write(word.is_cameras ? camera : params, word.name,
                        g_hash_table_lookup(words, word.name), error)) {
            return false;
        }
    }
    return write_view(camera, words, z_is_up, error) && write_camera(params, camera, words, error);
}

bool render_words_z_is_up(JsonText root) {
    return json_string_is(json_member(json_member(root, "fields"), "up"), "z");
}

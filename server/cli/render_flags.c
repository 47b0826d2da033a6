#include "cli/render_flags.h"

#include <math.h>
#include <string.h>

#include "cli/commands.h"
#include "routes/render_words.h"

enum { MOST_FRAMES = 1000000, DEFAULT_FPS = 30, NOT_GIVEN = INT_MIN };

static const char DETAILS[] =
    "Examples:\n"
    "  diorama render lamp.glb -o lamp.png\n"
    "  diorama render part.stl --up z --view top --size 2000x1500 --transparent -o top.png\n"
    "  diorama render room.gltf --position 4,1.6,3 --target 0,1,0 --fov 60 -o room.jpg\n"
    "  diorama render kit.zip --outputs color,depth,id,camera -o data/kit.png\n"
    "      writes kit.png, kit.depth.npy, kit.id.npy, kit.id.json and kit.camera.json\n"
    "  diorama render car.fbx --turntable 36 --environment sky.hdr -o turn/car.png\n"
    "      writes car-0000.png to car-0035.png; a %03d in the name places the number\n"
    "  diorama render fox.glb --frames 90 -o - | ffmpeg -r 30 -i - fox.mp4\n"
    "\nExit codes: 0 done, 1 cannot draw or write, 2 a bad option, 3 an input cannot be read.";

static const char *const RIVALS[] = {"size width",           "size height",
                                     "turntable frames",     "transparent background",
                                     "view position camera", NULL};

// The options that are passed on as they were typed.
static const struct {
    const char *name, *doc, *value;
    bool is_roots;
} WORD_OPTIONS[] = {
    {"width", "In pixels (1280)", "N"},
    {"height", "In pixels (720)", "N"},
    {"view", "front, back, left, right, top, bottom, iso, or degrees such as 30,20", "SIDE"},
    {"position", "Where the camera is", "X,Y,Z"},
    {"target", "What it looks at from there (the model's centre)", "X,Y,Z"},
    {"fov", "Its vertical field of view (45)", "DEGREES"},
    {"projection", "perspective or orthographic", "KIND"},
    {"camera", "The model's camera of this name or number; or a camera as JSON", "NAME"},
    {"samples", "For each pixel (4); 1 turns antialiasing off", "N"},
    {"background", "A colour, such as white or ff8800", "COLOR"},
    {"exposure", "Multiplies the light (1)", "FACTOR", true},
};

// What needs more reading before it goes into the flags.
typedef struct {
    char *words[G_N_ELEMENTS(WORD_OPTIONS)];
    char *size, *outputs, *time, *fps;
    char **settings, **root_fields, **limits, **operands;
    int turntable;
    gboolean transparent;
} Typed;

static void typed_clear(Typed *typed) {
    for (size_t i = 0; i < G_N_ELEMENTS(typed->words); i++) {
        g_free(typed->words[i]);
    }
    g_free(typed->size);
    g_free(typed->outputs);
    g_free(typed->time);
    g_free(typed->fps);
    g_strfreev(typed->settings);
    g_strfreev(typed->root_fields);
    g_strfreev(typed->limits);
    g_strfreev(typed->operands);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Typed, typed_clear)

static bool parse(RenderFlags *flags, Typed *typed, int argc, char **argv, Error *error) {
    const GOptionEntry first[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &flags->destination.path,
         "A .png, .jpg or .npy file, or - for standard output", "FILE"},
        {"outputs", 0, 0, G_OPTION_ARG_STRING, &typed->outputs,
         "Any of color (the default), depth, normal, id, label and camera", "LIST"},
        {"size", 's', 0, G_OPTION_ARG_STRING, &typed->size, "The width and the height", "WxH"},
    };
    const GOptionEntry last[] = {
        {"transparent", 0, 0, G_OPTION_ARG_NONE, &typed->transparent, "Leave the background clear"},
        {"environment", 0, 0, G_OPTION_ARG_FILENAME, &flags->environment,
         "Light it with this panorama, best a .hdr; or studio, or none", "FILE"},
        MODEL_OPTIONS(&flags->model),
        {"time", 0, 0, G_OPTION_ARG_STRING, &typed->time, "Show its animations at this moment",
         "SECONDS"},
        {"turntable", 0, 0, G_OPTION_ARG_INT, &typed->turntable,
         "So many frames, as the camera goes once around its target", "N"},
        {"frames", 0, 0, G_OPTION_ARG_INT, &flags->frames, "So many frames of its animations", "N"},
        {"fps", 0, 0, G_OPTION_ARG_STRING, &typed->fps,
         "Frames to a second of those (30); makes a turntable play them too", "RATE"},
        {"set", 0, 0, G_OPTION_ARG_STRING_ARRAY, &typed->settings,
         "Another parameter of scene.render; may be repeated", "NAME=VALUE"},
        {"set-root", 0, 0, G_OPTION_ARG_STRING_ARRAY, &typed->root_fields,
         "A field of the scene's root; may be repeated", "NAME=VALUE"},
        DEVICE_OPTIONS(&flags->device),
        {"limit", 0, 0, G_OPTION_ARG_STRING_ARRAY, &typed->limits,
         "Change a limit of 'diorama serve'; may be repeated", "NAME=VALUE"},
        {"quiet", 'q', 0, G_OPTION_ARG_NONE, &flags->quiet, "Show no progress on a terminal"},
    };
    g_autoptr(GArray) entries = g_array_new(true, true, sizeof(GOptionEntry));
    g_array_append_vals(entries, first, G_N_ELEMENTS(first));
    for (size_t i = 0; i < G_N_ELEMENTS(WORD_OPTIONS); i++) {
        GOptionEntry entry = {
            WORD_OPTIONS[i].name, 0, 0, G_OPTION_ARG_STRING, &typed->words[i], WORD_OPTIONS[i].doc,
            WORD_OPTIONS[i].value};
        g_array_append_val(entries, entry);
    }
    g_array_append_vals(entries, last, G_N_ELEMENTS(last));
    const Usage usage = {"MODEL -o FILE",
                         "Renders a model file, zip, folder or .diorama file, with no server.",
                         DETAILS,
                         (GOptionEntry *)(void *)entries->data,
                         1,
                         RIVALS};
    return parse_options(&usage, argc, argv, &typed->operands, error);
}

static bool add_word(GHashTable *words, const char *name, const char *text, Error *error) {
    return g_hash_table_insert(words, g_strstrip(g_strdup(name)), g_strstrip(g_strdup(text))) ||
           fail(error, ERROR_INVALID, "%s is given in two ways; choose one", name);
}

static bool add_assignments(GHashTable *words, char **assignments, Error *error) {
    bool ok = true;
    for (; ok && assignments && *assignments; assignments++) {
        g_auto(GStrv) halves = g_strsplit(*assignments, "=", 2);
        ok = halves[0] ? add_word(words, halves[0], halves[1] ? halves[1] : "", error)
                       : fail(error, ERROR_INVALID, "--set and --set-root take NAME=VALUE");
    }
    return ok;
}

static bool add_size(GHashTable *words, const char *size, Error *error) {
    g_autoptr(GRegex) form =
        g_regex_new("^\\s*([1-9]\\d*)\\s*(?:[xX×,*]\\s*([1-9]\\d*)\\s*)?$", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(form, size, 0, &match)) {
        return fail(error, ERROR_INVALID, "--size takes pixels, such as 640x480 or 512, not '%s'",
                    size);
    }
    g_auto(GStrv) sides = g_match_info_fetch_all(match);
    return add_word(words, "width", sides[1], error) &&
           add_word(words, "height", sides[2] ? sides[2] : sides[1], error);
}

static bool name_environment(RenderFlags *flags, Error *error) {
    g_autofree char *word = flags->environment ? g_ascii_strdown(flags->environment, -1) : NULL;
    if (g_strcmp0(word, "studio") != 0 && g_strcmp0(word, "none") != 0) {
        return true;
    }
    g_clear_pointer(&flags->environment, g_free);
    return add_word(flags->root_fields, "environment", word, error);
}

bool render_flags_write(GString *out, GHashTable *words, bool z_is_up, Error *error) {
    return render_words_write(out, words, (const char *const[]){NULL}, z_is_up, error);
}

static bool collect_words(RenderFlags *flags, const Typed *typed, Error *error) {
    for (size_t i = 0; i < G_N_ELEMENTS(WORD_OPTIONS); i++) {
        if (typed->words[i]) {
            add_word(WORD_OPTIONS[i].is_roots ? flags->root_fields : flags->settings,
                     WORD_OPTIONS[i].name, typed->words[i], error);
        }
    }
    g_autoptr(GString) trial = g_string_new("{");
    return (!typed->size || add_size(flags->settings, typed->size, error)) &&
           (!typed->transparent || add_word(flags->settings, "background", "transparent", error)) &&
           name_environment(flags, error) &&
           add_assignments(flags->settings, typed->settings, error) &&
           add_assignments(flags->root_fields, typed->root_fields, error) &&
           render_flags_write(trial, flags->settings, false, error) &&
           render_flags_write(trial, flags->root_fields, false, error);
}

static bool read_amount(const char *option, const char *text, double *amount, Error *error) {
    char *end = NULL;
    *amount = text ? g_ascii_strtod(text, &end) : *amount;
    return !text || (end > text && !*end && isfinite(*amount) && *amount >= 0) ||
           fail(error, ERROR_INVALID, "%s takes a number such as 2.5, not '%s'", option, text);
}

static bool read_series(RenderFlags *flags, const Typed *typed, Error *error) {
    flags->turns = typed->turntable != NOT_GIVEN;
    bool plays = flags->frames != NOT_GIVEN;
    if (flags->turns && plays) {
        return fail(error, ERROR_INVALID,
                    "give --turntable or --frames; --fps makes a turntable play");
    }
    flags->destination.is_series = flags->turns || plays;
    flags->frames = flags->turns ? typed->turntable : plays ? flags->frames : 1;
    flags->fps = plays ? DEFAULT_FPS : 0;
    if (flags->frames < 1 || flags->frames > MOST_FRAMES) {
        return fail(error, ERROR_INVALID, "there may be 1 to %d frames, not %d", MOST_FRAMES,
                    flags->frames);
    }
    return read_amount("--time", typed->time, &flags->time, error) &&
           read_amount("--fps", typed->fps, &flags->fps, error) &&
           (!typed->fps || (flags->fps > 0 && flags->destination.is_series) ||
            fail(error, ERROR_INVALID,
                 "--fps must be above 0, and goes with --frames or --turntable"));
}

bool render_flags_parse(RenderFlags *flags, int argc, char **argv, Error *error) {
    *flags = (RenderFlags){
        .settings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .root_fields = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .frames = NOT_GIVEN,
        .time = -1,
        .limits = limits_default(),
    };
    g_auto(Typed) typed = {.turntable = NOT_GIVEN};
    if (!parse(flags, &typed, argc, argv, error)) {
        return false;
    }
    flags->model.path = g_strdup(typed.operands[0] ? typed.operands[0] : "");
    return model_flags_check(&flags->model, error) && device_flags_check(&flags->device, error) &&
           read_series(flags, &typed, error) &&
           destination_choose(&flags->destination, typed.outputs ? typed.outputs : "color",
                              error) &&
           collect_words(flags, &typed, error) && apply_limits(&flags->limits, typed.limits, error);
}

double render_flags_time(const RenderFlags *flags, int frame) {
    return flags->fps > 0 ? MAX(flags->time, 0) + frame / flags->fps : flags->time;
}

void render_flags_clear(RenderFlags *flags) {
    model_flags_clear(&flags->model);
    g_free(flags->device.name);
    g_free(flags->destination.path);
    g_hash_table_unref(flags->settings);
    g_hash_table_unref(flags->root_fields);
    g_free(flags->environment);
}

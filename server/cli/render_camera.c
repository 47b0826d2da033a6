#include "cli/render_camera.h"

#include <string.h>

#include "query/framing.h"
#include "routes/render_words.h"
#include "rpc/settings.h"

// The visits of every page: with names, or those of one type with paths.
static cJSON *list_nodes(Local *local, const char *type, Error *error) {
    g_autoptr(cJSON) all = cJSON_CreateArray();
    g_autofree char *cursor = NULL;
    do {
        GString *params = params_for(RENDER_SCENE);
        json_put_bool(params, "once", true);
        json_put_strings(params, "include", (const char *const[]){type ? "path" : "name", NULL});
        json_put_given_string(params, "cursor", cursor);
        if (type) {
            g_string_append_printf(params, ",\"match\":{\"type\":\"%s\"}", type);
        }
        g_autoptr(cJSON) page = local_call(local, "scene.traverse", params, error);
        if (!page) {
            return NULL;
        }
        for (cJSON *visits = cJSON_GetObjectItem(page, "visits"); visits->child;) {
            cJSON_AddItemToArray(all, cJSON_DetachItemViaPointer(visits, visits->child));
        }
        g_free(cursor);
        cursor = g_strdup(text_in(page, "cursor"));
    } while (cursor);
    return g_steal_pointer(&all);
}

GHashTable *model_names(Local *local, Error *error) {
    g_autoptr(cJSON) nodes = list_nodes(local, NULL, error);
    if (!nodes) {
        return NULL;
    }
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (const cJSON *node = nodes->child; node; node = node->next) {
        const char *name = text_in(node, "name");
        if (name && *name) {
            g_hash_table_insert(names, g_strdup(text_in(node, "id")), g_strdup(name));
        }
    }
    return names;
}

static bool is_alike(const char *name, const char *wanted) {
    g_autofree char *a = g_utf8_casefold(name, -1), *b = g_utf8_casefold(wanted, -1);
    g_autofree char *c = g_utf8_normalize(a, -1, G_NORMALIZE_NFKD);
    g_autofree char *d = g_utf8_normalize(b, -1, G_NORMALIZE_NFKD);
    return g_strcmp0(c, d) == 0;
}

// Modellers name the object that carries a camera, and often not the camera itself.
static const char *name_of(const cJSON *camera, int steps_up, GHashTable *names) {
    const cJSON *path = cJSON_GetObjectItem(camera, "path");
    const cJSON *step = cJSON_GetArrayItem(path, cJSON_GetArraySize(path) - 1 - steps_up);
    const char *name = step ? g_hash_table_lookup(names, step->valuestring) : NULL;
    return name ? name : "";
}

static const cJSON *find_camera(const cJSON *cameras, const char *wanted, GHashTable *names) {
    for (int steps_up = 0; steps_up < 2; steps_up++) {
        for (const cJSON *camera = cameras->child; camera; camera = camera->next) {
            if (is_alike(name_of(camera, steps_up, names), wanted) ||
                g_str_equal(text_in(camera, "id"), wanted)) {
                return camera;
            }
        }
    }
    guint64 number = 0;
    return g_ascii_string_to_unsigned(wanted, 10, 1, INT_MAX, &number, NULL)
               ? cJSON_GetArrayItem(cameras, (int)number - 1)
               : NULL;
}

static bool refuse_camera(const cJSON *cameras, const char *wanted, GHashTable *names,
                          Error *error) {
    g_autoptr(GString) choices = g_string_new(cameras->child ? NULL : "none");
    int number = 0;
    for (const cJSON *camera = cameras->child; camera; camera = camera->next) {
        const char *name = name_of(camera, *name_of(camera, 0, names) ? 0 : 1, names);
        g_string_append_printf(choices, number > 0 ? ", %d" : "%d", number + 1);
        if (*name) {
            g_string_append_printf(choices, " '%s'", name);
        }
        number++;
    }
    return fail(error, ERROR_NOT_FOUND, "the model has no camera '%.80s'; it has %s", wanted,
                choices->str);
}

static bool choose_camera(Local *local, GHashTable *settings, const char *wanted, Error *error) {
    g_autoptr(cJSON) cameras = list_nodes(local, "camera", error);
    g_autoptr(GHashTable) names = cameras ? model_names(local, error) : NULL;
    if (!names) {
        return false;
    }
    const cJSON *camera = find_camera(cameras, wanted, names);
    if (!camera) {
        return refuse_camera(cameras, wanted, names, error);
    }
    g_hash_table_insert(settings, g_strdup("camera"),
                        cJSON_PrintUnformatted(cJSON_GetObjectItem(camera, "path")));
    return true;
}

static Vec3 vector_of(const cJSON *list) {
    Vec3 vector = {0};
    for (int i = 0; i < 3; i++) {
        vector.at[i] = cJSON_GetNumberValue(cJSON_GetArrayItem(list, i));
    }
    return vector;
}

// A point at the origin, if nothing is drawn.
static bool measure(Local *local, Box *bounds, Error *error) {
    g_autoptr(cJSON) stats = local_call(local, "scene.stats", params_for(RENDER_SCENE), error);
    const cJSON *corners = cJSON_GetObjectItem(stats, "bounds");
    *bounds = cJSON_IsArray(corners)
                  ? (Box){vector_of(corners->child), vector_of(corners->child->next)}
                  : (Box){0};
    return stats != NULL;
}

static bool aim_at_centre(Local *local, GHashTable *settings, Error *error) {
    Box bounds;
    if (!measure(local, &bounds, error)) {
        return false;
    }
    Vec3 centre = box_center(&bounds);
    GString *target = g_string_new(NULL);
    json_put_numbers(target, NULL, centre.at, 3);
    g_hash_table_insert(settings, g_strdup("target"), g_string_free(target, false));
    return true;
}

bool camera_complete(Local *local, GHashTable *settings, Error *error) {
    const char *camera = g_hash_table_lookup(settings, "camera");
    if (camera && *camera != '{') {
        return choose_camera(local, settings, camera, error);
    }
    return !g_hash_table_contains(settings, "position") ||
           g_hash_table_contains(settings, "target") || aim_at_centre(local, settings, error);
}

// A render says what camera its settings come to. If it is `small`, the framing is of no use.
static cJSON *probe(Local *local, JsonText settings, bool small, Error *error) {
    GString *params = params_for(RENDER_SCENE);
    for (JsonCursor setting = json_cursor(settings); json_next(&setting);) {
        if (!small || !(json_string_is(setting.key, PARAM_WIDTH.name) ||
                        json_string_is(setting.key, PARAM_HEIGHT.name))) {
            json_put_member(params, &setting);
        }
    }
    g_string_append(params, small ? ",\"width\":1,\"height\":1" : "");
    json_put_strings(params, "outputs", (const char *const[]){"label", NULL});
    return local_call(local, "scene.render", params, error);
}

// A bad one is refused with the first frame.
static double side_of(JsonText settings, const Field *side) {
    g_autoptr(cJSON) given = json_parse(json_member(settings, side->name));
    return cJSON_GetNumberValue(given) >= 1 ? given->valuedouble : side->initial.number;
}

// The model as its animations have it at some of the frames.
static Drawn model_over_time(Local *local, const RenderFlags *flags) {
    enum { MOST_MOMENTS = 24 };
    Drawn drawn = {0};
    int moments = flags->fps > 0 ? MIN(flags->frames, MOST_MOMENTS) : 1;
    for (int i = 0; i < moments; i++) {
        int frame = i * (flags->frames - 1) / MAX(moments - 1, 1);
        Volume *model =
            server_hold_drawn(local->server, RENDER_SCENE, render_flags_time(flags, frame));
        if (model && !(drawn.count > 0 && *list_last(&drawn) == model)) {
            list_push(&drawn, model);
        } else {
            volume_release(model);
        }
    }
    return drawn;
}

static void frame_model(Orbit *orbit, Local *local, const RenderFlags *flags, JsonText settings) {
    Drawn model = model_over_time(local, flags);
    double aspect = side_of(settings, &PARAM_WIDTH) / side_of(settings, &PARAM_HEIGHT);
    if (flags->turns) {
        framing_circle(&orbit->start, &model, aspect, orbit->axis, flags->frames);
    } else {
        framing_fill(&orbit->start, &model, aspect);
    }
    drawn_free(&model);
}

// Then only the server knows what is shown, so for one picture its own framing stands.
static bool alters_model(JsonText settings) {
    return json_member(settings, PARAM_ROOT.name).start ||
           json_member(settings, PARAM_ONLY.name).start ||
           json_member(settings, PARAM_OVERRIDES.name).start || json_member(settings, "time").start;
}

static bool frames_whole_model(const cJSON *asked, JsonText root) {
    const cJSON *fit = cJSON_GetObjectItem(asked, "fit");
    return asked ? fit && !fit->child : !json_member(json_member(root, "fields"), "camera").start;
}

static Viewpoint viewpoint_of(const cJSON *camera, const cJSON *asked) {
    return (Viewpoint){
        .position = vector_of(cJSON_GetObjectItem(camera, "position")),
        .target = vector_of(cJSON_GetObjectItem(camera, "target")),
        .up = vector_of(cJSON_GetObjectItem(camera, "up")),
        .orthographic = g_strcmp0(text_in(camera, "projection"), "orthographic") == 0,
        .fov = number_in(camera, "fov"),
        .height = number_in(camera, "height"),
        .near = number_in(asked, "near"),
        .far = number_in(asked, "far"),
    };
}

bool orbit_plan(Orbit *orbit, Local *local, const RenderFlags *flags, JsonText settings,
                JsonText root, Error *error) {
    g_autoptr(cJSON) asked = json_parse(json_member(settings, "camera"));
    bool frames_model =
        frames_whole_model(asked, root) && (flags->frames > 1 || !alters_model(settings));
    if (!flags->turns && !frames_model) {
        return true;
    }
    if (cJSON_HasObjectItem(asked, "intrinsics")) {
        return fail(error, ERROR_INVALID,
                    "a turntable takes no intrinsics; give --position and --fov");
    }
    g_autoptr(cJSON) result = probe(local, settings, frames_model, error);
    if (!result) {
        return false;
    }
    *orbit = (Orbit){true, viewpoint_of(cJSON_GetObjectItem(result, "camera"), asked),
                     render_words_z_is_up(root) ? VEC3(0, 0, 1) : VEC3(0, 1, 0),
                     flags->turns ? 360.0 / flags->frames : 0};
    if (frames_model) {
        frame_model(orbit, local, flags, settings);
    }
    return true;
}

void orbit_put_camera(const Orbit *orbit, int frame, GString *params) {
    Viewpoint viewpoint = viewpoint_turned(&orbit->start, orbit->axis, orbit->step * frame);
    json_open_object(params, "camera");
    json_put_numbers(params, "position", viewpoint.position.at, 3);
    json_put_numbers(params, "target", viewpoint.target.at, 3);
    json_put_numbers(params, "up", viewpoint.up.at, 3);
    json_put_given_string(params, "projection", viewpoint.orthographic ? "orthographic" : NULL);
    json_put_number(params, viewpoint.orthographic ? "height" : "fov",
                    viewpoint.orthographic ? viewpoint.height : viewpoint.fov);
    // Not-a-number is written as null, which leaves them automatic.
    json_put_number(params, "near", viewpoint.near);
    json_put_number(params, "far", viewpoint.far);
    json_close_object(params);
}

// The root's `meta` remembers where a scene came from, under "opened": hashes of the model's path
// and of its content, its group, and the revision at which nobody had edited it yet.
#include "cli/model_scene.h"

#include <string.h>

#include "formats/format.h"

enum { LONGEST_STEM = 100 };

#define MARK "opened"

typedef struct {
    Local *local;
    const HeldModel *held;
    char *path, *content; // as hashes
    char *scene;
} Opening;

static void opening_clear(Opening *opening) {
    g_free(opening->path);
    g_free(opening->content);
    g_free(opening->scene);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Opening, opening_clear)

static char *scene_stem(const char *path) {
    g_autofree char *base = g_filename_display_basename(path);
    if (format_of(base)) {
        base[strlen(base) - strlen(format_of(base)) - 1] = '\0';
    }
    g_autofree char *ascii = g_str_to_ascii(base, "C");
    g_autofree char *joined =
        g_strcanon(g_strdup(ascii), G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_.", '-');
    g_autoptr(GRegex) surplus = g_regex_new("^[-.]+|-+(?=-|$)", 0, 0, NULL);
    g_autofree char *stem = g_regex_replace_literal(surplus, joined, -1, 0, "", 0, NULL);
    return g_strndup(*stem ? stem : "model", LONGEST_STEM);
}

static char *hash_of(const char *first, const char *second, const char *third) {
    g_autofree char *text = g_strjoin("\n", first, second ? second : "", third ? third : "", NULL);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
}

// A package may have brought a `meta` of its own, whose text is kept.
static void copy_other_meta(GString *out, JsonText root) {
    JsonText meta = json_member(json_member(root, "fields"), "meta");
    for (JsonCursor member = meta.start ? json_cursor(meta) : (JsonCursor){0};
         meta.start && json_next(&member);) {
        if (!json_string_is(member.key, MARK)) {
            json_put_member(out, &member);
        }
    }
}

// `group` is NULL before the model is in.
static bool mark(const Opening *opening, const char *group, Error *error) {
    g_auto(Reply) root = {0};
    if (!local_get_root(opening->local, opening->scene, &root, error)) {
        return false;
    }
    GString *fields = g_string_new("{");
    json_open_object(fields, "meta");
    copy_other_meta(fields, root.result);
    json_open_object(fields, MARK);
    json_put_string(fields, "path", opening->path);
    json_put_given_string(fields, "content", group ? opening->content : NULL);
    json_put_given_string(fields, "group", g_strcmp0(group, "root") == 0 ? NULL : group);
    json_put_number(fields, "rev", g_ascii_strtod(json_member(root.result, "rev").start, NULL) + 1);
    g_string_append(fields, "}}");
    return local_set_root(opening->local, opening->scene, fields, error);
}

static bool fill(const Opening *opening, const char *group, Error *error) {
    g_autoptr(cJSON) result =
        model_import(opening->local, opening->held, opening->scene, group, error);
    return result && mark(opening, text_in(result, "id"), error);
}

// It is marked first, so that an import which is interrupted is taken up by the next run.
static bool create(const Opening *opening, Error *error) {
    if (!local_do(opening->local, "scene.create", params_for(opening->scene), error)) {
        return false;
    }
    bool ok = model_set_up_axis(opening->local, opening->held, opening->scene, error) &&
              mark(opening, NULL, error) && fill(opening, NULL, error);
    if (!ok) {
        local_do(opening->local, "scene.delete", params_for(opening->scene), &(Error){0});
    }
    return ok;
}

typedef enum { TRY_FAILED, TRY_OPENED, TRY_ANOTHER } Try;

static Try try_scene(const Opening *opening, Error *error) {
    g_auto(Reply) reply = {0};
    if (!local_get_root(opening->local, opening->scene, &reply, error)) {
        return error->kind == ERROR_NOT_FOUND && create(opening, error) ? TRY_OPENED : TRY_FAILED;
    }
    g_autoptr(cJSON) root = json_parse(reply.result);
    const cJSON *meta = cJSON_GetObjectItem(cJSON_GetObjectItem(root, "fields"), "meta");
    const cJSON *marked = cJSON_GetObjectItem(meta, MARK);
    if (g_strcmp0(text_in(marked, "content"), opening->content) == 0) {
        return TRY_OPENED;
    }
    if (g_strcmp0(text_in(marked, "path"), opening->path) != 0) {
        return TRY_ANOTHER;
    }
    if (number_in(marked, "rev") != number_in(root, "rev")) {
        progress_erase(&opening->local->progress);
        say("%s: the scene '%s' has edits to another version of this model, and stays as it is",
            g_get_prgname(), opening->scene);
        return TRY_ANOTHER;
    }
    return fill(opening, text_in(marked, "group"), error) ? TRY_OPENED : TRY_FAILED;
}

char *model_scene_open(Local *local, const ModelFiles *files, const ModelFlags *flags,
                       Error *error) {
    g_auto(HeldModel) held = {0};
    if (!model_hold(&held, local, files, flags, error)) {
        return NULL;
    }
    g_autofree char *path = g_canonicalize_filename(flags->path, NULL);
    g_autofree char *stem = scene_stem(flags->main ? flags->main : path);
    g_auto(Opening) opening = {local, &held, hash_of(path, held.main, held.up),
                               hash_of(held.files->str, held.main, held.up)};
    Try outcome = TRY_ANOTHER;
    for (int number = 1; outcome == TRY_ANOTHER; number++) {
        g_free(opening.scene);
        opening.scene = number == 1 ? g_strdup(stem) : g_strdup_printf("%s-%d", stem, number);
        outcome = try_scene(&opening, error);
    }
    return outcome == TRY_OPENED ? g_steal_pointer(&opening.scene) : NULL;
}

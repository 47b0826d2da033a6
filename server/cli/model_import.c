#include "cli/model_import.h"

#include <string.h>

#include "formats/format.h"
#include "formats/package.h"

bool model_flags_check(ModelFlags *flags, Error *error) {
    if (flags->path ? !*flags->path : flags->main || flags->up) {
        return fail(error, ERROR_INVALID, "name a model");
    }
    if (flags->up && g_ascii_strcasecmp(flags->up, "y") != 0 &&
        g_ascii_strcasecmp(flags->up, "z") != 0) {
        return fail(error, ERROR_INVALID, "--up takes y or z, not '%s'", flags->up);
    }
    if (flags->up) {
        *flags->up = g_ascii_tolower(*flags->up);
    }
    return true;
}

void model_flags_clear(ModelFlags *flags) {
    g_free(flags->path);
    g_free(flags->main);
    g_free(flags->up);
}

bool model_hold(HeldModel *held, Local *local, const ModelFiles *files, const ModelFlags *flags,
                Error *error) {
    *held = (HeldModel){.files = g_string_new("{"),
                        files->main,
                        flags->up,
                        g_strcmp0(format_of(files->files.items[0].name), PACKAGE_FORMAT) == 0};
    LIST_EACH (file, &files->files) {
        progress_set(&local->progress, (double)held->assets.count / (double)files->files.count,
                     "reading files");
        Asset *asset = server_hold_asset(local->server, file->bytes, error);
        if (!asset) {
            error_prefix(error, "%s", file->name);
            return false;
        }
        list_push(&held->assets, asset);
        DigestName name = digest_name(&asset->content.digest);
        json_put_string(held->files, file->name, name.text);
    }
    json_close_object(held->files);
    return true;
}

void held_model_clear(HeldModel *held) {
    LIST_EACH (asset, &held->assets) {
        resource_release(*asset);
    }
    list_free(&held->assets);
    g_clear_pointer(&held->files, string_free);
}

bool model_set_up_axis(Local *local, const HeldModel *held, const char *scene, Error *error) {
    if (!held->up) {
        return true;
    }
    GString *fields = g_string_new("{");
    json_put_string(fields, "up", held->up);
    return local_set_root(local, scene, fields, error);
}

static void print_warnings(Local *local, const cJSON *result) {
    const cJSON *warning = NULL;
    cJSON_ArrayForEach (warning, cJSON_GetObjectItem(result, "warnings")) {
        progress_erase(&local->progress);
        say("%s: warning: %s", g_get_prgname(), warning->valuestring);
    }
}

// A package that is given neither an id nor an axis becomes the scene, with a root of its own.
cJSON *model_import(Local *local, const HeldModel *held, const char *scene, const char *id,
                    Error *error) {
    GString *params = params_for(scene);
    json_put_text(params, "files", (JsonText){held->files->str, held->files->len});
    json_put_given_string(params, "main", held->main);
    json_put_given_string(params, "id", held->is_package ? id : "model");
    json_put_given_string(params, "up", held->is_package ? NULL : held->up);
    json_put_bool(params, "replace", true);
    json_put_bool(params, "progress", true);
    g_autoptr(cJSON) result = local_call(local, "scene.import", params, error);
    if (!result) {
        g_autoptr(GString) message = g_string_new(error->message);
        g_string_replace(message, "name one as main", "name one with --main", 1);
        g_strlcpy(error->message, message->str, sizeof error->message);
        return NULL;
    }
    print_warnings(local, result);
    return !held->is_package || model_set_up_axis(local, held, scene, error)
               ? g_steal_pointer(&result)
               : NULL;
}

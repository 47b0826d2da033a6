// `diorama render`: a server of its own, which listens nowhere and stores nothing.
#include "cli/commands.h"
#include "cli/files.h"
#include "cli/render_camera.h"
#include "routes/render_words.h"

// Enough for one to be culled, one drawn and one encoded while another is written.
enum { FRAMES_AT_ONCE = 4 };

typedef struct {
    RenderFlags flags;
    ModelFiles files;
    GBytes *environment;
    Local local;
    GString *settings; // an object of what every frame's parameters share
    Orbit orbit;
    GHashTable *names;
} Job;

static void job_clear(Job *job) {
    render_flags_clear(&job->flags);
    model_files_clear(&job->files);
    g_bytes_unref(job->environment);
    g_clear_pointer(&job->settings, string_free);
    g_clear_pointer(&job->names, g_hash_table_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Job, job_clear)

static bool load_model(Job *job, Error *error) {
    g_auto(HeldModel) held = {0};
    if (!local_do(&job->local, "scene.create", params_for(RENDER_SCENE), error) ||
        !model_hold(&held, &job->local, &job->files, &job->flags.model, error) ||
        !model_set_up_axis(&job->local, &held, RENDER_SCENE, error)) {
        return false;
    }
    g_autoptr(cJSON) result = model_import(&job->local, &held, RENDER_SCENE, NULL, error);
    return result != NULL;
}

static bool load_environment(Job *job, Error *error) {
    Asset *image = server_hold_asset(job->local.server, job->environment, error);
    bool ok = image != NULL;
    if (ok) {
        DigestName name = digest_name(&image->content.digest);
        GString *fields = g_string_new("{");
        json_put_string(fields, "environment", name.text);
        ok = local_set_root(&job->local, RENDER_SCENE, fields, error);
    }
    if (!ok) {
        error_prefix(error, "%s", job->flags.environment);
    }
    resource_release(image);
    return ok;
}

static bool set_root_fields(Job *job, Error *error) {
    g_autoptr(GString) fields = g_string_new("{");
    return g_hash_table_size(job->flags.root_fields) == 0 ||
           (render_flags_write(fields, job->flags.root_fields, false, error) &&
            local_set_root(&job->local, RENDER_SCENE, g_steal_pointer(&fields), error));
}

static JsonText settings_of(const Job *job) {
    return (JsonText){job->settings->str, job->settings->len};
}

static bool plan(Job *job, Error *error) {
    const RenderFlags *flags = &job->flags;
    g_auto(Reply) root = {0};
    job->settings = g_string_new("{");
    if (!set_root_fields(job, error) || !camera_complete(&job->local, flags->settings, error) ||
        !local_get_root(&job->local, RENDER_SCENE, &root, error) ||
        !render_flags_write(job->settings, flags->settings, render_words_z_is_up(root.result),
                            error)) {
        return false;
    }
    json_close_object(job->settings);
    job->names = destination_has_ids(&flags->destination) ? model_names(&job->local, error)
                                                          : g_hash_table_new(NULL, NULL);
    return job->names &&
           orbit_plan(&job->orbit, &job->local, flags, settings_of(job), root.result, error);
}

static unsigned start_frame(Job *job, int frame) {
    const RenderFlags *flags = &job->flags;
    GString *params = params_for(RENDER_SCENE);
    for (JsonCursor setting = json_cursor(settings_of(job)); json_next(&setting);) {
        if (!job->orbit.is_planned || !json_string_is(setting.key, "camera")) {
            json_put_member(params, &setting);
        }
    }
    if (job->orbit.is_planned) {
        orbit_put_camera(&job->orbit, frame, params);
    }
    if (render_flags_time(flags, frame) >= 0) {
        json_put_number(params, "time", render_flags_time(flags, frame));
    }
    destination_put_params(&flags->destination, params);
    return local_send(&job->local, "scene.render", params);
}

// Everything that a call is given comes from an option.
static int status_of(const Error *error) {
    return error->kind == ERROR_INTERNAL || error->kind == ERROR_STORAGE ? EXIT_FAILURE
                                                                         : EXIT_USAGE;
}

static bool render_frames(Job *job, Error *error) {
    int count = job->flags.frames, started = 0;
    unsigned ids[FRAMES_AT_ONCE] = {0};
    for (int frame = 0; frame < count; frame++) {
        for (; started < MIN(count, frame + FRAMES_AT_ONCE); started++) {
            ids[started % FRAMES_AT_ONCE] = start_frame(job, started);
        }
        if (count > 1) {
            progress_set(&job->local.progress, (double)frame / count, "frame %d of %d", frame + 1,
                         count);
        }
        g_auto(Reply) reply = {0};
        if (!local_wait(&job->local, ids[frame % FRAMES_AT_ONCE], &reply, error) ||
            !destination_write(&job->flags.destination, frame, &reply, job->names, error)) {
            return false;
        }
    }
    return true;
}

static int work(Job *job, Error *error) {
    if (!load_model(job, error) || (job->environment && !load_environment(job, error))) {
        return error->kind == ERROR_INTERNAL ? EXIT_FAILURE : EXIT_INPUT;
    }
    progress_set(&job->local.progress, -1, "rendering");
    return plan(job, error) && render_frames(job, error) ? EXIT_SUCCESS : status_of(error);
}

static int work_in_server(Job *job, Error *error) {
    g_autofree char *reader = local_find_reader(error);
    const ServerOptions options = {.limits = &job->flags.limits,
                                   .reader_path = reader,
                                   .device = device_flags_wish(&job->flags.device)};
    Loop *loop = loop_new();
    Server *server = reader ? server_new(&options, loop, error) : NULL;
    int status = EXIT_FAILURE;
    if (server) {
        warn_if_gpu_is_unused(server_device(server));
        local_open(&job->local, server, loop, NULL, !job->flags.quiet);
        status = work(job, error);
        local_close(&job->local);
        server_free(server);
    }
    loop_free(loop);
    return status;
}

static int run(Job *job, int argc, char **argv, Error *error) {
    const RenderFlags *flags = &job->flags;
    if (!render_flags_parse(&job->flags, argc, argv, error)) {
        return EXIT_USAGE;
    }
    if (!model_files_gather(&job->files, flags->model.path, flags->model.main, error) ||
        (flags->environment && !(job->environment = file_read(flags->environment, error)))) {
        return EXIT_INPUT;
    }
    return destination_check(&flags->destination, &job->files, error) ? work_in_server(job, error)
                                                                      : status_of(error);
}

int command_render(int argc, char **argv) {
    g_auto(Job) job = {0};
    Error error;
    int status = run(&job, argc, argv, &error);
    return status == EXIT_SUCCESS ? status : command_fail(status, &error);
}

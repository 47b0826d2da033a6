#include "rpc/missing.h"

#include "base/json_writer.h"
#include "rpc/model_read.h"
#include "rpc/reach.h"
#include "scene/nodes/inline.h"

void missing_add_model(Missing *missing, Bundle *files, const size_t *op) {
    missing->listed = missing->listed
                          ? missing->listed
                          : g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (!g_hash_table_add(missing->listed, g_strdup(files->name.text))) {
        return;
    }
    list_push(&missing->models,
              (MissingModel){g_atomic_rc_box_acquire(files), op != NULL, op ? *op : 0});
}

void missing_forget(Missing *missing) {
    g_clear_pointer(&missing->listed, g_hash_table_unref);
    while (missing->scenes.count > 0) {
        g_free(list_pop(&missing->scenes));
    }
    while (missing->models.count > 0) {
        bundle_release(list_pop(&missing->models).files);
    }
}

void missing_clear(Server *server, Missing *missing) {
    missing_forget(missing);
    LIST_EACH (model, &missing->pinned) {
        (*model)->pins--;
    }
    if (missing->pinned.count > 0) {
        library_sweep(server->library);
    }
    g_slist_free_full(g_steal_pointer(&missing->loaded), g_free);
    list_free(&missing->scenes);
    list_free(&missing->models);
    list_free(&missing->pinned);
}

typedef struct {
    Server *server;
    Bundle *files;
} Read;

static Scene *make_model(const Read *read, ImportResult *result, Error *error) {
    g_autoptr(GString) ops =
        g_string_new("[{\"op\":\"add\",\"type\":\"group\",\"id\":\"" INLINE_MODEL_ID "\"");
    json_open_object(ops, "fields");
    json_put_string(ops, "name", model_name(result));
    g_string_append(ops, "}}");
    if (result->up) {
        g_string_append_printf(ops, ",{\"op\":\"set\",\"id\":\"root\",\"fields\":{\"up\":\"%c\"}}",
                               result->up);
    }
    if (!model_write_ops(ops, result, read->server->resources, INLINE_MODEL_ID, error)) {
        return NULL;
    }
    json_close_array(ops);
    Scene *model = model_from_ops(read->files, (JsonText){ops->str, ops->len},
                                  read->server->library, read->server->pool, error);
    if (model) {
        model->import_warnings = g_ptr_array_ref(result->warnings);
    }
    return model;
}

static void on_read(void *data, ImportResult *result, const Error *problem) {
    g_autofree Read *read = data;
    Error error = *problem;
    Scene *model = result ? make_model(read, result, &error) : NULL;
    Outcome *outcome = g_hash_table_lookup(read->server->model_reads, read->files->name.text);
    g_hash_table_remove(read->server->model_reads, read->files->name.text);
    outcome_settle(outcome, model ? NULL : &error);
    if (model) {
        model->pins--;
        library_sweep(read->server->library);
    }
}

// However many wait for a model, it is read once.
static Outcome *read_model(Server *server, Bundle *files) {
    Outcome *outcome = g_hash_table_lookup(server->model_reads, files->name.text);
    if (!outcome) {
        outcome = outcome_new(0);
        g_hash_table_insert(server->model_reads, files->name.text, outcome);
        model_read(&(ModelRequest){server, files, NULL, INLINE_MODEL_ID, on_read,
                                   g_memdup2(&(Read){server, files}, sizeof(Read))});
    }
    return outcome;
}

typedef struct {
    Server *server;
    Missing *missing; // the last scene is being loaded, or else the last model
    Continuation done;
    void *data;
} Wait;

static void finish(Wait *wait, const Error *error) {
    missing_forget(wait->missing);
    wait->done(wait->data, error);
    g_free(wait);
}

// It is empty, and has the reason as its warning.
static void stand_in_for(const Wait *wait, const Bundle *files, const Error *error) {
    Server *server = wait->server;
    if (!library_find(server->library, files->name.text)) {
        Scene *model =
            model_from_ops(files, (JsonText){"[]", 2}, server->library, server->pool, &(Error){0});
        model->import_warnings = g_ptr_array_new_with_free_func(g_free);
        g_ptr_array_add(model->import_warnings, g_strdup(error->message));
        list_push(&wait->missing->pinned, model);
    }
}

static void load_next(void *data);

static void on_loaded(void *data, const Error *problem) {
    Wait *wait = data;
    const MissingModel *model =
        wait->missing->scenes.count ? NULL : list_last(&wait->missing->models);
    if (problem && (!model || model->has_op)) {
        Error error = *problem;
        error.has_op = model != NULL;
        error.op = model ? model->op : 0;
        error_set_field(&error, model ? "files" : "");
        finish(wait, &error);
        return;
    }
    if (problem) {
        stand_in_for(wait, model->files, problem);
    }
    load_next(wait);
}

static void load_next(void *data) {
    Wait *wait = data;
    Missing *missing = wait->missing;
    while (missing->scenes.count > 0) {
        Shelved *scene = shelf_find(wait->server->shelf, *list_last(&missing->scenes));
        if (scene && shelved_load(scene)) {
            outcome_await(scene->busy, on_loaded, wait);
            return;
        }
        missing->loaded = g_slist_prepend(missing->loaded, list_pop(&missing->scenes));
    }
    for (; missing->models.count > 0; bundle_release(list_pop(&missing->models).files)) {
        Bundle *files = list_last(&missing->models)->files;
        Scene *model = library_find(wait->server->library, files->name.text);
        if (!model) {
            outcome_await(read_model(wait->server, files), on_loaded, wait);
            return;
        }
        model->pins++;
        list_push(&missing->pinned, model);
    }
    finish(wait, NULL);
}

void missing_load(Server *server, Missing *missing, Continuation done, void *data) {
    loop_post(server->loop, load_next,
              g_memdup2(&(Wait){server, missing, done, data}, sizeof(Wait)));
}

typedef struct {
    Server *server;
    Missing missing;
} Completion;

static void on_completed(void *data, const Error *error) {
    g_autofree Completion *completion = data;
    Server *server = completion->server;
    missing_clear(server, &completion->missing);
    server->completing = false;
    // A damaged scene would otherwise be read, and logged, without pause.
    server->complete_after = error ? g_get_monotonic_time() + G_TIME_SPAN_MINUTE : 0;
    missing_complete_watched(server);
}

void missing_complete_watched(Server *server) {
    if (server->completing || server->stopping || g_get_monotonic_time() < server->complete_after) {
        return;
    }
    Missing missing = {0};
    SHELF_EACH (place, server->shelf) {
        const Document *document = ((const Shelved *)g_tree_node_value(place))->document;
        if (document && document_is_watched(document)) {
            reach_survey(server, document, NULL, &(Outcome *){NULL}, &missing, &(Error){0});
        }
    }
    if (!missing_is_empty(&missing)) {
        Completion *completion = g_memdup2(&(Completion){server, missing}, sizeof *completion);
        server->completing = true;
        missing_load(server, &completion->missing, on_completed, completion);
    }
}

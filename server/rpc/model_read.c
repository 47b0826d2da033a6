#include "rpc/model_read.h"

#include <string.h>

#include "base/json_writer.h"
#include "document/fetch.h"
#include "formats/package.h"

typedef struct {
    ModelRequest request;
    char *group;
    bool ok;
    Error error;
    ImportResult result;
    LIST(AssetContent) contents;
} Job;

static void finish(void *data) {
    g_autofree Job *job = data;
    job->result.held = asset_references_new();
    LIST_EACH (content, &job->contents) {
        Asset *asset =
            job->ok ? asset_add(job->request.server->resources, content, &job->error) : NULL;
        job->ok = asset != NULL;
        if (asset) {
            g_hash_table_add(job->result.held, asset);
        }
        asset_content_clear(content);
    }
    job->request.done(job->request.data, job->ok ? &job->result : NULL, &job->error);
    list_free(&job->contents);
    import_result_clear(&job->result);
    bundle_release(job->request.files);
    g_free(job->group);
}

static void run(void *data) {
    Job *job = data;
    Server *server = job->request.server;
    LIST(ImportFile) files = {0};
    LIST_EACH (file, &job->request.files->files) {
        list_push(&files, (ImportFile){file->name, file->asset->content.bytes});
    }
    ImportRequest request = {server->options.reader_path,
                             server->options.limits,
                             {files.items, files.count},
                             job->request.main,
                             job->group,
                             &server->stopping};
    job->ok = import_read(&request, &job->result, &job->error);
    for (size_t i = 0; job->ok && i < job->result.assets->len; i++) {
        GBytes *bytes = job->result.assets->pdata[i];
        list_push(&job->contents,
                  asset_inspect(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)));
    }
    list_free(&files);
}

void model_read(const ModelRequest *request) {
    g_atomic_rc_box_acquire(request->files);
    pool_errand(request->server->pool, LANE_IMPORT, request->server->loop, run, finish,
                g_memdup2(&(Job){*request, g_strdup(request->group)}, sizeof(Job)));
}

bool model_write_ops(GString *out, ImportResult *result, Resources *resources, const char *group,
                     Error *error) {
    if (result->is_package) {
        return package_write_part(out, result, resources, group, error);
    }
    for (JsonCursor op = json_cursor(result->ops); json_next(&op);) {
        json_put_text(out, NULL, op.value);
    }
    return true;
}

const char *model_name(const ImportResult *result) {
    const char *slash = strrchr(result->main, '/');
    return slash ? slash + 1 : result->main;
}

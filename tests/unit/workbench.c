#include "workbench.h"

#include <string.h>

#include "wire/op_list.h"
#include "wire/write.h"

const char *const BENCH_SCENE_NAMES[BENCH_SCENES] = {"bench", "second", "third"};

static const char WHITE_PIXEL_PNG[] =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGP4DwABAQEAsTj2FAAAAABJRU5ErkJggg==";

static const char MODEL_OPS[] =
    "[{'op':'set','id':'root','fields':{'up':'z'}},{'op':'add','type':'group','id':'model'},"
    "{'op':'add','type':'box','id':'model/1','parent':'model','fields':{'translation':[1,2,3]}}]";

Workbench *workbench_new(void) {
    Workbench *bench = g_new0(Workbench, 1);
    bench->limits = limits_default();
    bench->resources = resources_new(&bench->limits);
    bench->pool = pool_new();
    bench->library = library_new(bench->resources, &bench->limits);
    workbench_select(bench, 0);
    return bench;
}

void workbench_select(Workbench *bench, size_t number) {
    if (!bench->documents[number]) {
        bench->documents[number] =
            document_new(BENCH_SCENE_NAMES[number], bench->library, bench->pool);
        document_publish(bench->documents[number]);
    }
    bench->document = bench->documents[number];
}

void workbench_delete(Workbench *bench, size_t number) {
    g_clear_pointer(&bench->documents[number], document_free);
}

void workbench_free(Workbench *bench) {
    for (size_t number = 0; number < BENCH_SCENES; number++) {
        workbench_delete(bench, number);
    }
    library_free(bench->library);
    pool_free(bench->pool);
    resources_free(bench->resources);
    g_free(bench);
}

static JsonText requote(char *ops) {
    JsonText text = {g_strdelimit(ops, "'", '"'), strlen(ops)};
    Error error;
    if (!json_check(&text, &error)) {
        g_error("%s: %s", error.message, ops);
    }
    return text;
}

DigestName workbench_asset(void) {
    gsize size = 0;
    g_autofree guchar *png = g_base64_decode(WHITE_PIXEL_PNG, &size);
    Digest digest = digest_of(png, size);
    return digest_name(&digest);
}

void workbench_stock(Workbench *bench) {
    gsize size = 0;
    g_autofree guchar *png = g_base64_decode(WHITE_PIXEL_PNG, &size);
    AssetContent content = asset_inspect(png, size);
    Asset *asset = asset_add(bench->resources, &content, &bench->error);
    resources_keep(bench->resources, asset);

    Bundle *files = bundle_new();
    list_push(&files->files, (BundleFile){g_strdup("model.glb"), asset});
    bundle_seal(files);
    g_autofree char *ops = g_strdup(MODEL_OPS);
    if (!model_from_ops(files, requote(ops), bench->library, bench->pool, &bench->error)) {
        g_error("%s", bench->error.message);
    }
    bundle_release(files);
}

bool workbench_edit(Workbench *bench, const char *ops) {
    g_autofree char *copy = g_strdup(ops);
    return document_edit(bench->document, &(Proposal){{requote(copy)}}, NULL, &bench->error);
}

bool workbench_apply(Workbench *bench, Edit *edit, const char *ops) {
    g_autofree char *copy = g_strdup(ops);
    return wire_apply_ops(edit, bench->pool, &(WireOps){requote(copy)}, &bench->error) &&
           edit_finish(edit, &bench->error);
}

static int compare_ids(const void *a, const void *b) {
    return strcmp(((const Node *)a)->id, ((const Node *)b)->id);
}

static void describe_scene(GString *out, const Scene *scene) {
    g_autoptr(GList) nodes = g_list_sort(g_hash_table_get_values(scene->nodes), compare_ids);
    g_string_append_printf(out, "\n\n%s", scene->name);
    for (const GList *entry = nodes; entry; entry = entry->next) {
        const Node *node = entry->data;
        g_string_append_printf(out, "\n%s %s ", node->id, node_type(node)->name);
        wire_write_fields(out, NULL, node->fields, 0);
        CHILD_EACH (link, node) {
            g_string_append_printf(out, " %s#%u", link->child->id, link->place);
        }
    }
}

char *workbench_describe(const Workbench *bench) {
    GString *out = g_string_new(NULL);
    for (size_t number = 0; number < BENCH_SCENES; number++) {
        if (bench->documents[number]) {
            describe_scene(out, bench->documents[number]->scene);
        }
    }
    return g_string_free(out, false);
}

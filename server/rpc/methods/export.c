// A scene, or a part of one, as a file.
#include "formats/glb/glb.h"
#include "formats/package.h"
#include "rpc/node_params.h"
#include "scene/describe.h"
#include "scene/nodes/root.h"
#include "scene/unfolding.h"

enum { FORMAT_PACKAGE, FORMAT_GLB };

static const Field FORMAT = {
    "format", FIELD_CHOICE, "diorama is lossless. glb is what the scene shows, as binary glTF 2.0.",
    CHOICES(PACKAGE_FORMAT, GLB_FORMAT)};
static const Field NODE = {"node", FIELD_JSON,
                           "The top of a part. By default the whole scene. In glb, a path keeps "
                           "the appearance that the part inherits there.",
                           .schema = "NodeRef"};

// The pool only reads what the file is made from.
typedef struct {
    Call *call;
    GlbSource *glb; // or else the ops
    OpList ops;
    char up;
    GPtrArray *warnings;
    Error error;
} Job;

static void write_file(void *data) {
    Job *job = data;
    const atomic_bool *cancelled = &job->call->session->closed;
    job->call->result_attachment = job->glb
                                       ? glb_write(job->glb, cancelled, job->warnings, &job->error)
                                       : package_write(&job->ops, job->up, cancelled, &job->error);
}

static void finish(void *data) {
    g_autofree Job *job = data;
    Call *call = job->call;
    g_clear_pointer(&job->glb, glb_source_free);
    op_list_free(&job->ops);
    g_ptr_array_add(job->warnings, NULL);
    json_put_strings(call->result, "warnings", (const char *const *)job->warnings->pdata);
    g_ptr_array_unref(job->warnings);
    if (call->result_attachment) {
        json_put_number(call->result, "offset", 0);
        json_put_number(call->result, "size", (double)g_bytes_get_size(call->result_attachment));
    }
    call_finish(call, call->result_attachment ? NULL : &job->error);
}

static Node *find_top(const Call *call, Error *error) {
    Scene *scene = call->document->scene;
    if (!call_has(call, NODE.name)) {
        return scene->root;
    }
    g_auto(NodeRef) ref = {0};
    Resolved resolved;
    if (!call_node_ref(call, NODE.name, &ref, error) ||
        !node_ref_resolve(&ref, scene, &resolved, error) ||
        (resolved.scene != scene &&
         !fail(error, ERROR_INVALID,
               "that node is an inline's content; export the inline, or its own scene"))) {
        error_set_field(error, NODE.name);
        return NULL;
    }
    return resolved.node;
}

static bool describe_package(Job *job, Error *error) {
    Call *call = job->call;
    Scene *scene = call->document->scene;
    // A path is looked up through inlines.
    bool is_path = json_is_array(call_get(call, NODE.name)->json);
    Node *top =
        !is_path || call_look_at(call, call->document, error) ? find_top(call, error) : NULL;
    if (!top) {
        return false;
    }
    job->ops = top == scene->root ? describe_scene(scene) : describe_part(scene, top);
    job->up = node_value(scene->root, ROOT_UP)->choice == UP_Z ? 'z' : 'y';
    return true;
}

// An id may have many paths, so it is shown on its own, as a view's root is.
static Flat *open_flat(const Call *call, const NodeRef *ref, Error *error) {
    Scene *scene = call->document->scene;
    if (ref->is_path) {
        return call_flat_for(call, ref, error);
    }
    Node *top = scene_need(scene, ref->steps.items[0].id, error);
    if (!top || !unfolding_check_subtree(scene, top, error)) {
        return NULL;
    }
    Flat *flat = flat_open(scene, top->id);
    flat_advance(flat, moment_now());
    return flat;
}

static bool describe_glb(Job *job, Error *error) {
    Call *call = job->call;
    if (!call_look_at(call, call->document, error)) {
        return false;
    }
    g_auto(NodeRef) ref = {0};
    g_autoptr(Flat) flat =
        call_node_ref(call, NODE.name, &ref, error) ? open_flat(call, &ref, error) : NULL;
    Occurrence top;
    if (!flat || !flat_find_one(flat, &ref, &top, error)) {
        error_set_field(error, NODE.name);
        return false;
    }
    job->glb = glb_source_new(flat, top.record);
    return true;
}

static bool export(Call *call, Error *error) {
    int format = call_get(call, FORMAT.name)->choice;
    call_put_rev(call, call->document);
    Job job = {call};
    if (!(format == FORMAT_GLB ? describe_glb : describe_package)(&job, error)) {
        return false;
    }
    job.warnings = g_ptr_array_new_with_free_func(g_free);
    json_put_string(call->result, FORMAT.name, FORMAT.choices[format]);
    // One at a time for each connection, since each holds a copy of the scene.
    call_defer(call, true);
    pool_errand(call->server->pool, LANE_BACKGROUND, call->server->loop, write_file, finish,
                g_memdup2(&job, sizeof job));
    return true;
}

const Method METHOD_EXPORT = {
    .name = "scene.export",
    .doc = "The scene or one subtree, with its assets, as a file for scene.import. The file is the "
           "reply's attachment.",
    .role = ROLE_VIEWER,
    .params = FIELD_TABLE(&PARAM_SCENE, &FORMAT, &NODE, &PARAM_IF_REV),
    .result = "Exported",
    .run = export,
    .gives_attachment = true,
};

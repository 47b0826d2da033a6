// A scene, or a part of one, as a file.
#include "formats/package.h"
#include "rpc/node_params.h"
#include "scene/describe.h"
#include "scene/nodes/root.h"

static const Field FORMAT = {"format", FIELD_CHOICE,
                             "diorama is lossless. glb cannot be written yet.",
                             CHOICES(PACKAGE_FORMAT, "glb")};
static const Field NODE = {"node", FIELD_JSON, "The top of a part. By default the whole scene.",
                           .schema = "NodeRef"};

typedef struct {
    Call *call;
    OpList ops; // which the pool only reads
    char up;
    Error error;
} Job;

static void write_file(void *data) {
    Job *job = data;
    job->call->result_attachment = package_write(&job->ops, job->up, &job->error);
}

static void finish(void *data) {
    g_autofree Job *job = data;
    Call *call = job->call;
    op_list_free(&job->ops);
    json_put_number(call->result, "offset", 0);
    json_put_number(call->result, "size", (double)bytes_as_json(call->result_attachment).size);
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

static bool export(Call *call, Error *error) {
    if (call_get(call, FORMAT.name)->choice != 0) {
        error_set(error, ERROR_UNSUPPORTED, "this server writes only the format " PACKAGE_FORMAT);
        error_set_field(error, FORMAT.name);
        return false;
    }
    Scene *scene = call->document->scene;
    call_put_rev(call, call->document);
    // A path is looked up through inlines.
    bool is_path = json_is_array(call_get(call, NODE.name)->json);
    Node *top =
        !is_path || call_look_at(call, call->document, error) ? find_top(call, error) : NULL;
    if (!top) {
        return false;
    }
    Job job = {call, top == scene->root ? describe_scene(scene) : describe_part(scene, top),
               node_value(scene->root, ROOT_UP)->choice == UP_Z ? 'z' : 'y'};
    json_put_string(call->result, FORMAT.name, PACKAGE_FORMAT);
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

#include "query/survey.h"
#include "rpc/method.h"
#include "wire/node_ref.h"
#include "wire/write.h"

static const Field FROM = {"from", FIELD_JSON,
                           "Only this subtree: all its instances, unless it is a path.",
                           .schema = "NodeRef"};

// `top` is NULL for the whole scene, detached nodes included.
static void write_node_counts(GString *out, Scene *scene, Node *top) {
    size_t in_subtree[NODE_TYPE_COUNT] = {0}, total = 0;
    NodeList nodes = top ? scene_subtree(scene, top) : (NodeList){0};
    LIST_EACH (node, &nodes) {
        in_subtree[node_type_number(node_type(*node))]++;
    }
    list_free(&nodes);
    json_open_object(out, "types");
    for (size_t i = 0; i < NODE_TYPE_COUNT; i++) {
        size_t count = top ? in_subtree[i] : scene->type_counts[i];
        total += count;
        if (count > 0) {
            json_put_number(out, NODE_TYPES[i]->name, (double)count);
        }
    }
    json_close_object(out);
    json_put_number(out, "nodes", (double)total);
}

static void write_survey(void *data, GString *result) {
    g_autofree Drawn *drawn = data;
    Survey survey = drawn_survey(drawn);
    json_put_number(result, "instances", (double)survey.instances);
    json_put_number(result, "triangles", (double)survey.elements[TOPOLOGY_TRIANGLES]);
    json_put_number(result, "lines", (double)survey.elements[TOPOLOGY_LINES]);
    json_put_number(result, "points", (double)survey.elements[TOPOLOGY_POINTS]);
    json_put_number(result, "bytes", (double)survey.bytes);
    wire_write_box(result, "bounds", &survey.bounds);
    drawn_free(drawn);
}

static bool stats(Call *call, Error *error) {
    Document *document = call->document;
    bool whole = !call_has(call, FROM.name);
    g_auto(NodeRef) ref = {0};
    Records tops = {0};
    if (!(whole ? node_ref_push(&ref, document->scene->root->id)
                : wire_read_node_ref(FROM.name, call_get(call, FROM.name)->json, &ref, error)) ||
        !flat_find(document->flat, &ref, &tops, error)) {
        error_set_field(error, FROM.name);
        return false;
    }
    json_put_number(call->result, "rev", (double)document->rev);
    write_node_counts(call->result, document->scene,
                      whole ? NULL : node_ref_resolve(&ref, document->scene, error));
    Drawn drawn = drawn_below(document->flat, &tops);
    list_free(&tops);
    call_finish_on(call, LANE_BACKGROUND, write_survey, g_memdup2(&drawn, sizeof drawn));
    return true;
}

const Method METHOD_STATS = {
    .name = "scene.stats",
    .doc = "Counts of nodes and of what is drawn, and its bounds.",
    .role = ROLE_VIEWER,
    .params = FIELD_TABLE(&PARAM_SCENE, &FROM),
    .result = "Stats",
    .run = stats,
};

#include "query/survey.h"
#include "rpc/node_params.h"
#include "wire/write.h"

static const Field FROM = {"from", FIELD_JSON,
                           "Only this subtree: all its instances, unless it is a path. A detached "
                           "one is measured as if it were the scene.",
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

typedef struct {
    Drawn drawn;
    Pool *pool;
} Question;

static void question_free(void *data) {
    g_autofree Question *question = data;
    drawn_free(&question->drawn);
}

static void write_survey(void *data, GString *result) {
    const Question *question = data;
    Survey survey = drawn_survey(&question->drawn, question->pool, LANE_BACKGROUND);
    const Totals *totals = &survey.totals;
    json_put_number(result, "instances", (double)totals->instances);
    json_put_number(result, "triangles", (double)totals->elements[TOPOLOGY_TRIANGLES]);
    json_put_number(result, "lines", (double)totals->elements[TOPOLOGY_LINES]);
    json_put_number(result, "points", (double)totals->elements[TOPOLOGY_POINTS]);
    json_put_number(result, "area", totals->area);
    json_put_number(result, "volume", totals->volume);
    json_put_number(result, "bytes", (double)survey.bytes);
    wire_write_box(result, "bounds", &survey.bounds);
}

static bool stats(Call *call, Error *error) {
    Document *document = call->document;
    g_auto(NodeRef) ref = {0};
    g_autoptr(Flat) flat =
        call_node_ref(call, FROM.name, &ref, error) ? call_flat_for(call, &ref, error) : NULL;
    Occurrences tops = {0};
    Resolved top;
    if (!flat || !node_ref_resolve(&ref, document->scene, &top, error) ||
        !flat_find(flat, &ref, &tops, error)) {
        error_set_field(error, FROM.name);
        return false;
    }
    call_put_rev(call, document);
    write_node_counts(call->result, top.scene, call_has(call, FROM.name) ? top.node : NULL);
    Question question = {drawn_below(flat, &tops), call->server->pool};
    list_free(&tops);
    call_finish_on(call, LANE_BACKGROUND, write_survey, question_free,
                   g_memdup2(&question, sizeof question));
    return true;
}

const Method METHOD_STATS = {
    .name = "scene.stats",
    .doc = "Counts of nodes and of what is drawn, and its bounds, area and volume.",
    .role = ROLE_VIEWER,
    .params = FIELD_TABLE(&PARAM_SCENE, &FROM),
    .result = "Stats",
    .run = stats,
    .looks = true,
};

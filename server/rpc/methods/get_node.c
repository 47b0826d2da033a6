// One node, and the state in force at one instance of it.
#include "query/survey.h"
#include "rpc/hits.h"
#include "scene/nodes/root.h"
#include "wire/node_ref.h"
#include "wire/write.h"

static const Field ID = {"id", FIELD_JSON, "The node. Give this or path.", .schema = "NodeRef"};
static const Field PATH = {"path", FIELD_JSON, "One instance of it.", .schema = "NodeRef"};

static void write_family(GString *out, const Node *node) {
    json_open_array(out, "parents");
    const Node *last = NULL;
    LIST_EACH (link, &node->links) {
        if ((*link)->parent != last) {
            last = (*link)->parent;
            json_put_string(out, NULL, last->id);
        }
    }
    json_close_array(out);
    json_open_array(out, "children");
    CHILD_EACH (link, node) {
        StepName name = step_name(link->child->id, link->place);
        json_put_string(out, NULL, name.text);
    }
    json_close_array(out);
}

static const char *camera_problem(const Scene *scene, const Node *node) {
    if (node != scene->root || !field_is_set(node->fields, ROOT_CAMERA)) {
        return NULL;
    }
    const Node *camera = scene_find(scene, node_value(node, ROOT_CAMERA)->text);
    return !camera                             ? "does not exist"
           : node_type(camera) != &TYPE_CAMERA ? "is not a camera node"
           : camera->paths == 0                ? "is detached"
                                               : NULL;
}

static void write_warning(GString *out, const Node *node, size_t field, const char *problem) {
    if (problem) {
        g_autofree char *warning = g_strdup_printf("%s acts as unset: '%s' %s",
                                                   node_type_field(node_type(node), field)->name,
                                                   node_value(node, field)->text, problem);
        json_put_string(out, NULL, warning);
    }
}

static void write_appearance(GString *out, const State *state) {
    Appearance appearance = state_appearance(state);
    json_open_object(out, "appearance");
    MASK_EACH (index, APPEARANCE_FIELDS) {
        const Field *field = &COMMON_FIELDS[index];
        Value value = appearance_value(&appearance, field);
        if ((field->kind == FIELD_COLOR && value.color.rgb[0] == AUTOMATIC) ||
            (field->kind == FIELD_CHOICE && value.choice == AUTOMATIC) ||
            (field->kind == FIELD_TEXTURE && !value.texture)) {
            json_put_null(out, field->name);
        } else {
            wire_write_value(out, field->name, field, &value);
        }
    }
    json_close_object(out);
}

static void write_bounds(void *data, GString *result) {
    g_autofree Drawn *drawn = data;
    Survey survey = drawn_survey(drawn);
    wire_write_box(result, "bounds", &survey.bounds);
    drawn_free(drawn);
}

static void write_instance(Call *call, const Records *found) {
    const Record *record = found->items[0];
    write_path(call->result, "path", record->path);
    wire_write_matrix(call->result, "world", &record->inside->world);
    wire_write_matrix(call->result, "parent_world", &record->entering->world);
    write_appearance(call->result, record->inside);
    Drawn drawn = drawn_below(call->document->flat, found);
    call_finish_on(call, LANE_QUERY, write_bounds, g_memdup2(&drawn, sizeof drawn));
}

static bool get_node(Call *call, Error *error) {
    if (call_has(call, ID.name) == call_has(call, PATH.name)) {
        return fail_field(error, ID.name, "give either id or path");
    }
    const Scene *scene = call->document->scene;
    const char *name = call_has(call, ID.name) ? ID.name : PATH.name;
    g_auto(NodeRef) ref = {0};
    const Node *node = wire_read_node_ref(name, call_get(call, name)->json, &ref, error)
                           ? node_ref_resolve(&ref, scene, error)
                           : NULL;
    if (!node) {
        error_set_field(error, name);
        return false;
    }
    GString *out = call->result;
    json_put_number(out, "rev", (double)call->document->rev);
    json_put_string(out, "id", node->id);
    json_put_string(out, "type", node_type(node)->name);
    wire_write_fields(out, "fields", node->fields, 0);
    write_family(out, node);
    json_open_array(out, "warnings");
    write_warning(out, node, NODE_MATERIAL, material_problem(scene, node));
    write_warning(out, node, ROOT_CAMERA, camera_problem(scene, node));
    json_close_array(out);
    Records found = {0};
    if ((ref.is_path || node->paths == 1) && flat_find(call->document->flat, &ref, &found, error)) {
        write_instance(call, &found);
    }
    list_free(&found);
    return true;
}

const Method METHOD_GET_NODE = {
    .name = "node.get",
    .doc = "A node's fields and family. For a path, or a node with just one, also where it is and "
           "how it "
           "looks.",
    .role = ROLE_VIEWER,
    .params = FIELD_TABLE(&PARAM_SCENE, &ID, &PATH),
    .result = "Node",
    .run = get_node,
};

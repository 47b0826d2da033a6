// One node, and the state in force at one instance of it.
#include "query/drawn.h"
#include "rpc/method.h"
#include "rpc/paths.h"
#include "scene/unfolding.h"
#include "scene/warnings.h"
#include "wire/node_ref.h"
#include "wire/write.h"

static const Field ID = {"id", FIELD_JSON, "The node. Give this or path.", .schema = "NodeRef"};
static const Field PATH = {"path", FIELD_JSON, "One instance of it.", .schema = "NodeRef"};

static void write_family(GString *out, const Node *node) {
    json_open_array(out, "parents");
    const Node *last = NULL;
    PLACE_EACH (link, node) {
        if (link->parent != last) {
            last = link->parent;
            json_put_string(out, NULL, last->id);
        }
    }
    json_close_array(out);
    json_open_array(out, "children");
    CHILD_EACH (link, node) {
        StepName name = step_name(link->child->id, link->place, EVERY_ENTRY);
        json_put_string(out, NULL, name.text);
    }
    json_close_array(out);
}

static void write_warnings(GString *out, const Scene *scene, const Node *node) {
    g_autoptr(GPtrArray) warnings = node_warnings(scene, node);
    json_open_array(out, "warnings");
    for (guint i = 0; i < warnings->len; i++) {
        json_put_string(out, NULL, warnings->pdata[i]);
    }
    json_close_array(out);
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

static void free_drawn(void *drawn) {
    drawn_free(drawn);
    g_free(drawn);
}

static void write_bounds(void *drawn, GString *result) {
    Box bounds = drawn_tight_bounds(drawn);
    wire_write_box(result, "bounds", &bounds);
}

static void write_occurrence(Call *call, Occurrence *at) {
    GString *out = call->result;
    const Record *record = at->record;
    State *state = record_state(record);
    write_path(out, "path", NULL, record_path(record), state->enclosure, &at->trail);
    if (record_inline(record)) {
        json_put_string(out, "inline", record_inline(record));
    }
    Affine world, parent_world;
    if (occurrence_world(at, &world, &parent_world) && affine_is_finite(&world)) {
        wire_write_matrix(out, "world", &world);
        wire_write_matrix(out, "parent_world", &parent_world);
    }
    write_appearance(out, state);
    state_release(state);
    Drawn drawn = drawn_below(call->document->flat, &(Occurrences){at, 1});
    call_finish_on(call, LANE_QUERY, write_bounds, free_drawn, g_memdup2(&drawn, sizeof drawn));
}

static bool get_node(Call *call, Error *error) {
    if (call_has(call, ID.name) == call_has(call, PATH.name)) {
        return fail_field(error, ID.name, "give either id or path");
    }
    const Document *document = call->document;
    const char *name = call_has(call, ID.name) ? ID.name : PATH.name;
    g_auto(NodeRef) ref = {0};
    Resolved resolved;
    Occurrence found;
    if (!wire_read_node_ref(name, call_get(call, name)->json, &ref, error) ||
        !node_ref_resolve(&ref, document->scene, &resolved, error) ||
        !flat_find_one(document->flat, &ref, &found, error)) {
        error_set_field(error, name);
        return false;
    }
    GString *out = call->result;
    const Node *node = resolved.node, *content = unfolding_content(resolved.scene, node).node;
    call_put_rev(call, document);
    json_put_string(out, "id", node->id);
    json_put_string(out, "type", node_type(node)->name);
    wire_write_fields(out, "fields", node->fields, 0);
    write_family(out, node);
    if (content) {
        json_put_string(out, "content", content->id);
    }
    write_warnings(out, resolved.scene, node);
    if (ref.is_path || node->paths == 1) {
        flat_advance(document->flat, moment_now());
        write_occurrence(call, &found);
    }
    return true;
}

const Method METHOD_GET_NODE = {
    .name = "node.get",
    .doc = "A node's fields and family. For a path, or a node with just one, also where it is and "
           "how it looks.",
    .role = ROLE_VIEWER,
    .params = FIELD_TABLE(&PARAM_SCENE, &ID, &PATH),
    .result = "Node",
    .run = get_node,
    .looks = true,
};

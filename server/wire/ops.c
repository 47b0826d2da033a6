#include "wire/ops.h"

#include "base/json_writer.h"
#include "scene/splice.h"
#include "wire/write.h"

static const Field OP = {"op", FIELD_JSON, .required = true};
static const Field TYPE = {"type", FIELD_JSON, "The node's type.", .schema = "NodeTypeName",
                           .required = true};
static const Field NEW_ID = {"id", FIELD_NODE, "By default the server chooses."};
static const Field ID = {"id", FIELD_NODE, "The node to act on.", .required = true};
static const Field NEW_PARENT = {"parent", FIELD_NODE, "By default the root; null for none.",
                                 .nullable = true};
static const Field COPY_PARENT = {
    "parent", FIELD_NODE,
    "By default the original's if it has just one, else the root; null for none.",
    .nullable = true};
static const Field PARENT = {"parent", FIELD_NODE, "The parent.", .required = true};
static const Field FROM = {"from", FIELD_NODE, "The parent to leave, if there are several."};
static const Field AS = {"as", FIELD_NODE, "The copy's id. Those below it become AS/ORIGINAL."};
static const Field INDEX = {"index", FIELD_INTEGER,
                            "The position among the parent's children. By default the last.",
                            .range = {0, INT32_MAX}, .automatic = true};
static const Field AFTER = {"after", FIELD_NODE,
                            "Go right after this child, if the parent has it, whatever the index."};
static const Field PLACE = {"place", FIELD_INTEGER,
                            "Which of its places under that parent: 2 for \"wheel#2\".",
                            .range = {1, INT32_MAX}, .automatic = true};
static const Field NEW_FIELDS = {"fields", FIELD_JSON, "Its fields.", .schema = "Fields"};
static const Field FIELDS = {"fields", FIELD_JSON, "The fields to change; null unsets one.",
                             .schema = "Fields", .required = true};
static const Field REPLACE = {"replace", FIELD_BOOLEAN, "First remove any node with this id."};
static const Field MISSING_OK = {"missing_ok", FIELD_BOOLEAN, "Do nothing if it does not exist."};
static const Field KEEP_WORLD = {"keep_world", FIELD_BOOLEAN,
                                 "Change its transform so that it stays where it is in the world."};
static const Field ARRAY = {"field", FIELD_JSON, "The name of an array field, or face_materials.",
                            .schema = "FieldName", .required = true};
static const Field START = {"start", FIELD_INTEGER,
                            "Counts numbers, so vertex 2 of positions starts at 6.",
                            .range = {0, 0x1p53}, .required = true};
static const Field REMOVE = {"remove", FIELD_INTEGER,
                             "How many to take out. By default the values overwrite as many.",
                             .range = {0, 0x1p53}, .automatic = true};
static const Field VALUES = {"values", FIELD_JSON, "What to put in, written as the field is.",
                             .schema = "SpliceValues", .required = true};

const OpForm OP_FORMS[OP_KIND_COUNT] = {
    [OP_ADD] = {"add", "Makes a node.",
                FIELD_TABLE(&OP, &TYPE, &NEW_ID, &NEW_PARENT, &INDEX, &NEW_FIELDS, &REPLACE)},
    [OP_SET] = {"set", "Changes only the fields named.", FIELD_TABLE(&OP, &ID, &FIELDS)},
    [OP_SPLICE] = {"splice", "Changes part of an array: a vertex, a face's colour.",
                   FIELD_TABLE(&OP, &ID, &ARRAY, &START, &REMOVE, &VALUES)},
    [OP_LINK] = {"link", "Gives a node one more place.",
                 FIELD_TABLE(&OP, &ID, &PARENT, &INDEX, &PLACE, &AFTER)},
    [OP_UNLINK] = {"unlink", "Takes away one place, by default the latest. The node stays.",
                   FIELD_TABLE(&OP, &ID, &PARENT, &INDEX, &PLACE)},
    [OP_MOVE] = {"move", "Reparents or reorders. The index counts with the node taken out.",
                 FIELD_TABLE(&OP, &ID, &PARENT, &FROM, &INDEX, &PLACE, &KEEP_WORLD)},
    [OP_COPY] = {"copy", "Copies a subtree, keeping the sharing and the references inside it.",
                 FIELD_TABLE(&OP, &ID, &COPY_PARENT, &AS, &INDEX)},
    [OP_REMOVE] = {"remove",
                   "Deletes a node everywhere, with the descendants that have no other parent.",
                   FIELD_TABLE(&OP, &ID, &MISSING_OK)},
    [OP_CLEAR] = {"clear", "Deletes all but the root.", FIELD_TABLE(&OP)},
};

static bool read_kind(JsonText text, OpKind *kind, Error *error) {
    JsonText name = json_is_object(text) ? json_member(text, OP.name) : (JsonText){0};
    if (!name.start) {
        wire_refuse(&(Field){"an op"}, "an object such as {\"op\": \"add\", ...}", text, error);
        error_set_field(error, OP.name);
        return false;
    }
    const char *names[OP_KIND_COUNT + 1] = {0};
    for (*kind = 0; *kind < OP_KIND_COUNT; ++*kind) {
        names[*kind] = OP_FORMS[*kind].name;
        if (json_string_is(name, names[*kind])) {
            return true;
        }
    }
    wire_refuse_unknown("op", name, names, error);
    error_set_field(error, OP.name);
    return false;
}

static const NodeType *read_type(JsonText name, Error *error) {
    const char *names[NODE_TYPE_COUNT + 1] = {0};
    size_t count = 0;
    for (size_t i = 0; i < NODE_TYPE_COUNT; i++) {
        if (NODE_TYPES[i] == &TYPE_ROOT) {
            continue;
        }
        if (json_string_is(name, NODE_TYPES[i]->name)) {
            return NODE_TYPES[i];
        }
        names[count++] = NODE_TYPES[i]->name;
    }
    if (json_string_is(name, TYPE_ROOT.name)) {
        error_set(error, ERROR_INVALID, "a scene has one root; set fields on the node \"root\"");
    } else {
        wire_refuse_unknown("node type", name, names, error);
    }
    error_set_field(error, TYPE.name);
    return NULL;
}

static const NodeType *type_to_set(const Scene *scene, Op *op, Error *error) {
    op->found = scene_need(scene, op->id, error);
    if (!op->found) {
        error_set_field(error, ID.name);
    }
    return op->found ? node_type(op->found) : NULL;
}

bool wire_read_fields(const WireSource *source, const NodeType *type, JsonText text, Op *op,
                      Error *error) {
    if (text.start && !json_is_object(text)) {
        wire_refuse(&FIELDS, "an object", text, error);
        error_set_field(error, FIELDS.name);
        return false;
    }
    const Field *rows[MOST_FIELDS];
    char what[64];
    g_stpcpy(g_stpcpy(what, type->name), " field");
    g_auto(Members) members; // not zeroed, since it is large and is filled at once
    if (!wire_read_members(source, node_type_table(type, rows), what, text, &members, error)) {
        return false;
    }
    op->fields = field_set_new(type, members.set, members.values);
    op->unset = op->kind == OP_SET ? members.null : 0;
    return true;
}

static bool find_array(const NodeType *type, JsonText name, size_t *index, Error *error) {
    const char *names[MOST_FIELDS + 1] = {0};
    size_t count = 0;
    for (*index = NODE_OWN; *index < NODE_OWN + type->fields.count; ++*index) {
        const Field *field = node_type_field(type, *index);
        if (field_can_be_spliced(field)) {
            if (json_string_is(name, field->name)) {
                return true;
            }
            names[count++] = field->name;
        }
    }
    g_autofree char *what = g_strconcat(type->name, " array", NULL);
    wire_refuse_unknown(what, name, names, error);
    error_set_field(error, ARRAY.name);
    return false;
}

static bool read_splice(const WireSource *source, const NodeType *type, const Members *keys, Op *op,
                        Error *error) {
    // The values need not be whole vertices, so long as the result is.
    static const Field AS_KIND[] = {
        [FIELD_POINTS] = {"values", FIELD_POINTS, .size = 1},
        [FIELD_COLORS] = {"values", FIELD_COLORS, .size = 1},
        [FIELD_INDICES] = {"values", FIELD_INDICES, .size = 1},
        [FIELD_PALETTE] = {"values", FIELD_PALETTE},
    };
    size_t index = 0;
    if (!find_array(type, members_get(keys, ARRAY.name)->json, &index, error)) {
        return false;
    }
    const Field *field = &AS_KIND[node_type_field(type, index)->kind];
    Value values[MOST_FIELDS];
    if (!wire_read_value(source, field, members_get(keys, VALUES.name)->json, &values[index],
                         error)) {
        error_set_field(error, VALUES.name);
        return false;
    }
    op->fields = field_set_new(type, FIELD_BIT(index), values);
    value_release(field, &values[index]);
    op->start = (size_t)members_get(keys, START.name)->number;
    op->remove = (size_t)members_get(keys, REMOVE.name)->number;
    op->has_remove = members_has(keys, REMOVE.name);
    return true;
}

static const Value *given(const Members *keys, const Field *key) {
    return members_has(keys, key->name) ? members_get(keys, key->name) : NULL;
}

static bool is_true(const Members *keys, const Field *key) {
    const Value *value = given(keys, key);
    return value && value->boolean;
}

static char *take_id(const Members *keys, const Field *key) {
    const Value *value = given(keys, key);
    return value ? g_ref_string_acquire(value->text) : NULL;
}

bool wire_read_op(const Scene *scene, const WireSource *source, JsonText text, Op *op,
                  Error *error) {
    if (!read_kind(text, &op->kind, error)) {
        return false;
    }
    g_auto(Members) keys;
    if (!wire_read_members(source, OP_FORMS[op->kind].keys, "key", text, &keys, error)) {
        return false;
    }
    const Value *index = given(&keys, &INDEX), *place = given(&keys, &PLACE);
    *op = (Op){op->kind,
               take_id(&keys, &ID),
               take_id(&keys, &PARENT),
               take_id(&keys, &FROM),
               take_id(&keys, &AS),
               op->kind == OP_LINK ? take_id(&keys, &AFTER) : NULL,
               .index = index ? (size_t)index->number : 0,
               .place = place ? (uint32_t)place->number : 0,
               .has_index = index != NULL,
               .detached = members_has_null(&keys, PARENT.name),
               .replace = is_true(&keys, &REPLACE),
               .missing_ok = is_true(&keys, &MISSING_OK),
               .keep_world = op->kind == OP_MOVE && is_true(&keys, &KEEP_WORLD)};
    if (op->kind != OP_ADD && op->kind != OP_SET && op->kind != OP_SPLICE) {
        return true;
    }
    const NodeType *type = op->kind == OP_ADD
                               ? read_type(members_get(&keys, TYPE.name)->json, error)
                               : type_to_set(scene, op, error);
    if (type && op->kind == OP_SPLICE) {
        return read_splice(source, type, &keys, op, error);
    }
    return type && wire_read_fields(source, type, members_get(&keys, FIELDS.name)->json, op, error);
}

static void write_splice(GString *out, const Op *op) {
    const Field *field = node_type_field(op->fields->type, splice_field(op));
    json_put_string(out, ARRAY.name, field->name);
    json_put_number(out, START.name, (double)op->start);
    json_put_number(out, REMOVE.name, (double)op->remove);
    wire_write_value(out, VALUES.name, field, field_value(op->fields, splice_field(op)));
}

void wire_write_op(GString *out, const Op *op) {
    json_open_object(out, NULL);
    json_put_string(out, OP.name, OP_FORMS[op->kind].name);
    if (op->id) {
        json_put_string(out, ID.name, op->id);
    }
    if (op->kind == OP_ADD) {
        json_put_string(out, TYPE.name, op->fields->type->name);
    }
    if (op->parent || op->detached) {
        json_put_string(out, PARENT.name, op->parent);
    }
    if (op->has_index) {
        json_put_number(out, INDEX.name, (double)op->index);
    }
    json_put_given_string(out, AFTER.name, op->after);
    if (op->place) {
        json_put_number(out, PLACE.name, op->place);
    }
    if (op->kind == OP_SPLICE) {
        write_splice(out, op);
    } else if (op->fields) {
        wire_write_fields(out, FIELDS.name, op->fields, op->unset);
    }
    json_close_object(out);
}

void wire_write_ops(GString *out, const char *key, const OpList *ops) {
    json_open_array(out, key);
    LIST_EACH (op, ops) {
        op_list_fetch_ahead(ops, op);
        wire_write_op(out, op);
    }
    json_close_array(out);
}

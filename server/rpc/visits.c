#include "rpc/visits.h"

#include <string.h>

#include "base/json_writer.h"
#include "rpc/paths.h"
#include "scene/nodes/animation.h"
#include "wire/read.h"
#include "wire/write.h"

static const Field TYPE = {"type", FIELD_JSON};
static const Field ID = {"id", FIELD_JSON};
static const Field NAME = {"name", FIELD_JSON};
static const FieldTable FILTER_KEYS = FIELD_TABLE(&TYPE, &ID, &NAME);

static bool add_type(NodeFilter *filter, JsonText text, const char *word, Error *error) {
    const char *names[NODE_TYPE_COUNT + 1] = {0};
    for (size_t i = 0; i < NODE_TYPE_COUNT; i++) {
        names[i] = NODE_TYPES[i]->name;
    }
    g_ptr_array_add(filter->types, (void *)node_type_named(word));
    return node_type_named(word) || wire_refuse_unknown("node type", text, names, error);
}

static bool add_word(NodeFilter *filter, const Field *key, JsonText text, Error *error) {
    g_autofree char *word = json_read_string(text);
    if (!word) {
        return wire_refuse(key, "a string, or a list of them", text, error);
    }
    if (key == &ID) {
        g_hash_table_add(filter->ids, g_steal_pointer(&word));
    } else if (key == &NAME) {
        g_autofree char *folded = name_fold(word);
        g_ptr_array_add(filter->names, g_pattern_spec_new(folded));
    }
    return key != &TYPE || add_type(filter, text, word, error);
}

static bool add_words(NodeFilter *filter, const Members *keys, const Field *key, Error *error) {
    JsonText text = members_get(keys, key->name)->json;
    if (!json_is_array(text)) {
        return !text.start || add_word(filter, key, text, error);
    }
    for (JsonCursor entry = json_cursor(text); json_next(&entry);) {
        if (!add_word(filter, key, entry.value, error)) {
            return false;
        }
    }
    return true;
}

bool read_filter(const char *name, JsonText text, NodeFilter *filter, Error *error) {
    g_auto(Members) keys = {0};
    bool ok =
        json_is_object(text)
            ? wire_read_members(NULL, FILTER_KEYS, "key", text, &keys, error)
            : wire_refuse(&(Field){"it"}, "an object such as {\"type\": \"light\"}", text, error);
    if (ok) {
        *filter =
            (NodeFilter){members_has(&keys, TYPE.name) ? g_ptr_array_new() : NULL,
                         members_has(&keys, ID.name)
                             ? g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)
                             : NULL,
                         members_has(&keys, NAME.name)
                             ? g_ptr_array_new_with_free_func((GDestroyNotify)g_pattern_spec_free)
                             : NULL};
    }
    ok = ok && add_words(filter, &keys, &TYPE, error) && add_words(filter, &keys, &ID, error) &&
         add_words(filter, &keys, &NAME, error);
    if (!ok) {
        error_prefix(error, "%s", name);
        error_set_field(error, name);
    }
    return ok;
}

static bool include_one(JsonText word, VisitWriter *writer, Error *error) {
    const char *extras[] = {"path", "type", "child_count", "place_count", "world", "duration"};
    bool *flags[] = {&writer->path,        &writer->type,  &writer->child_count,
                     &writer->place_count, &writer->world, &writer->duration};
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    bool known = false;
    for (size_t i = 0; i < G_N_ELEMENTS(extras); i++) {
        g_ptr_array_add(names, (void *)extras[i]);
        *flags[i] |= json_string_is(word, extras[i]);
        known |= json_string_is(word, extras[i]);
    }
    for (size_t number = 0; number < NODE_TYPE_COUNT; number++) {
        for (size_t index = 0; index < MOST_FIELDS; index++) {
            const Field *field = node_type_field(NODE_TYPES[number], index);
            if (field) {
                g_ptr_array_add(names, (void *)field->name);
                writer->fields[number] |= json_string_is(word, field->name) ? FIELD_BIT(index) : 0;
                known |= json_string_is(word, field->name);
            }
        }
    }
    g_ptr_array_add(names, NULL);
    return known || wire_refuse_unknown("field", word, (const char *const *)names->pdata, error);
}

bool read_include(JsonText list, VisitWriter *writer, Error *error) {
    bool ok =
        json_is_array(list) || wire_refuse(&(Field){"include"}, "a list of names", list, error);
    for (JsonCursor word = json_cursor(list); ok && json_next(&word);) {
        ok = include_one(word.value, writer, error);
    }
    if (!ok) {
        error_set_field(error, "include");
    }
    return ok;
}

// One that is inherited, or has no fixed default, is null unless it is set.
static void write_field(GString *out, const FieldSet *fields, size_t index) {
    const Field *field = node_type_field(fields->type, index);
    bool inherited = index == NODE_LABEL || APPEARANCE_FIELDS & FIELD_BIT(index);
    const char *key = strcmp(field->name, "depth") == 0 ? "text_depth" : field->name;
    if (field_is_set(fields, index) || (!inherited && field_has_default(field))) {
        wire_write_value(out, key, field, field_value(fields, index));
    } else {
        json_put_null(out, key);
    }
}

static void write_place(const VisitWriter *writer, const Record *record, size_t depth) {
    GString *out = writer->out;
    State *state = record_state(record);
    // Only the top itself is the entry that its path may name.
    Occurrence at = {(Record *)record, writer->trail};
    at.trail.count =
        depth > 0 ? MIN(at.trail.count, enclosure_nesting(state->enclosure)) : at.trail.count;
    if (writer->path) {
        write_path(out, "path", NULL, record_path(record), state->enclosure, &at.trail);
    }
    Affine world;
    if (writer->world && occurrence_world(&at, &world, NULL) && affine_is_finite(&world)) {
        wire_write_matrix(out, "world", &world);
    } else if (writer->world) {
        json_put_null(out, "world");
    }
    state_release(state);
}

bool write_visit(void *data, const Record *record, size_t depth, bool post) {
    VisitWriter *writer = data;
    GString *out = writer->out;
    const Node *node = record_node(record);
    json_open_object(out, NULL);
    json_put_string(out, "id", node->id);
    json_put_number(out, "depth", (double)depth);
    json_put_string(out, "event", post ? "post" : "pre");
    if (record_inline(record)) {
        json_put_string(out, "inline", record_inline(record));
    }
    if (writer->type) {
        json_put_string(out, "type", node_type(node)->name);
    }
    if (writer->child_count) {
        bool has_content = record->first_child && !record->first_child->link->parent;
        json_put_number(out, "child_count", (double)(node_child_count(node) + has_content));
    }
    if (writer->place_count) {
        json_put_number(out, "place_count", (double)node->links.count);
    }
    if (writer->duration && node_type(node) == &TYPE_ANIMATION) {
        json_put_number(out, "duration", animation_duration(node->fields));
    }
    if (writer->path || writer->world) {
        write_place(writer, record, depth);
    }
    MASK_EACH (index, writer->fields[node_type_number(node_type(node))]) {
        write_field(out, node->fields, index);
    }
    json_close_object(out);
    return --writer->room > 0 && out->len < writer->most_bytes;
}

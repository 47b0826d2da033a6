#include "scene/references.h"

#include "scene/tracks.h"

static bool names_a_node(const Field *field) {
    return field->kind == FIELD_NODE && !field->foreign;
}

static bool names_nodes(const Field *field) {
    return names_a_node(field) || field->kind == FIELD_NODES || field->kind == FIELD_PALETTE ||
           field->kind == FIELD_TRACKS;
}

GPtrArray *references_fields(void) {
    GPtrArray *names = g_ptr_array_new();
    for (size_t type = 0; type < NODE_TYPE_COUNT; type++) {
        for (size_t index = 0; index < MOST_FIELDS; index++) {
            const Field *field = node_type_field(NODE_TYPES[type], index);
            if (field && names_nodes(field) &&
                !g_ptr_array_find_with_equal_func(names, field->name, g_str_equal, NULL)) {
                g_ptr_array_add(names, (char *)field->name);
            }
        }
    }
    return names;
}

void references_each(const FieldSet *fields, void (*visit)(void *data, const char *id),
                     void *data) {
    MASK_EACH (index, fields->mask & (FIELD_BIT(NODE_MATERIAL) | OWN_FIELDS)) {
        const Field *field = node_type_field(fields->type, index);
        const Value *value = field_value(fields, index);
        if (names_a_node(field)) {
            visit(data, value->text);
        }
        for (size_t i = 0; field->kind == FIELD_PALETTE && i < value->palette->ids.count; i++) {
            if (value->palette->ids.items[i]) {
                visit(data, value->palette->ids.items[i]);
            }
        }
        for (guint i = 0; field->kind == FIELD_NODES && i < value->ids->len; i++) {
            visit(data, value->ids->pdata[i]);
        }
    }
}

static char *redirect_id(char *id, GHashTable *new_ids) {
    char *new_id = id ? g_hash_table_lookup(new_ids, id) : NULL;
    return new_id ? new_id : id;
}

static GPtrArray *redirect_ids(const GPtrArray *ids, GHashTable *new_ids) {
    GPtrArray *copy = node_ids_new();
    for (guint i = 0; i < ids->len; i++) {
        g_ptr_array_add(copy, g_ref_string_acquire(redirect_id(ids->pdata[i], new_ids)));
    }
    return copy;
}

static Palette *redirect_palette(const Palette *palette, GHashTable *new_ids) {
    Palette *copy = palette_new();
    copy->choices = resource_retain(palette->choices);
    copy->listed = palette->listed;
    LIST_EACH (id, &palette->ids) {
        palette_add(copy, redirect_id(*id, new_ids));
    }
    return copy;
}

static Tracks *redirect_tracks(const Tracks *tracks, GHashTable *new_ids) {
    Tracks *copy = tracks_new();
    copy->duration = tracks->duration;
    LIST_EACH (track, &tracks->all) {
        tracks_add_copy(copy, track, redirect_id(track->node, new_ids));
        LIST_EACH (reading, &list_last(&copy->all)->readings) {
            for (size_t i = 0; names_a_node(reading->field) && i < reading->values.count; i++) {
                char **id = &reading->values.items[i].text, *old = *id;
                *id = g_ref_string_acquire(redirect_id(old, new_ids));
                g_ref_string_release(old);
            }
        }
    }
    return copy;
}

FieldSet *references_redirect(const FieldSet *fields, GHashTable *new_ids) {
    Value values[MOST_FIELDS] = {0};
    FieldMask made = 0;
    MASK_EACH (index, fields->mask) {
        const Field *field = node_type_field(fields->type, index);
        Value *value = &values[index];
        *value = *field_value(fields, index);
        if (names_a_node(field)) {
            value->text = redirect_id(value->text, new_ids);
        } else if (field->kind == FIELD_NODES) {
            value->ids = redirect_ids(value->ids, new_ids);
            made |= FIELD_BIT(index);
        } else if (field->kind == FIELD_PALETTE) {
            value->palette = redirect_palette(value->palette, new_ids);
            made |= FIELD_BIT(index);
        } else if (field->kind == FIELD_TRACKS) {
            value->tracks = redirect_tracks(value->tracks, new_ids);
            made |= FIELD_BIT(index);
        }
    }
    FieldSet *redirected = field_set_new(fields->type, fields->mask, values);
    MASK_EACH (index, made) {
        value_release(node_type_field(fields->type, index), &values[index]);
    }
    return redirected;
}

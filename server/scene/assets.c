#include "scene/assets.h"

#include "scene/tracks.h"

static void add_asset(AssetSet *set, Asset *asset) {
    set->seen = set->seen ? set->seen : g_hash_table_new(NULL, NULL);
    if (g_hash_table_add(set->seen, asset)) {
        list_push(&set->all, asset);
    }
}

// A listed one is written out as numbers, and names nothing.
static void add_array(AssetSet *set, const Array *array) {
    if (array && !array->slice.listed) {
        add_asset(set, array->slice.asset);
    }
}

static void add_value(AssetSet *set, const Field *field, const Value *value);

static void add_track(AssetSet *set, const Track *track) {
    add_array(set, track->times);
    add_array(set, track->packed);
    add_array(set, track->tangents[0]);
    add_array(set, track->tangents[1]);
    LIST_EACH (value, &track->readings.items[0].values) {
        add_value(set, track->readings.items[0].field, value);
    }
}

static void add_value(AssetSet *set, const Field *field, const Value *value) {
    switch (field->kind) {
    case FIELD_POINTS:
    case FIELD_COLORS:
    case FIELD_INDICES:
        add_array(set, value->array);
        break;
    case FIELD_PALETTE:
        add_array(set, value->palette->listed ? NULL : value->palette->choices);
        break;
    case FIELD_TEXTURE:
        add_asset(set, value->texture->image);
        break;
    case FIELD_ASSET:
        add_asset(set, value->asset);
        break;
    case FIELD_FONT:
        add_asset(set, value->font->file);
        break;
    case FIELD_PANORAMA:
        if (value->environment->image) {
            add_asset(set, value->environment->image);
        }
        break;
    case FIELD_FILES:
        LIST_EACH (file, &value->bundle->files) {
            add_asset(set, file->asset);
        }
        break;
    case FIELD_TRACKS:
        LIST_EACH (track, &value->tracks->all) {
            add_track(set, track);
        }
        break;
    default:
        break;
    }
}

void asset_set_add_fields(AssetSet *set, const FieldSet *fields) {
    MASK_EACH (index, fields->mask) {
        add_value(set, node_type_field(fields->type, index), field_value(fields, index));
    }
}

void asset_set_add_ops(AssetSet *set, const OpList *ops) {
    LIST_EACH (op, ops) {
        op_list_fetch_ahead(ops, op);
        if (op->fields) {
            asset_set_add_fields(set, op->fields);
        }
    }
}

void asset_set_clear(AssetSet *set) {
    list_free(&set->all);
    g_clear_pointer(&set->seen, g_hash_table_unref);
}

#include "scene/field.h"

#include <string.h>

#include "scene/tracks.h"

const char SPELLED_IN_HEX[] = "#rrggbb";

Range field_range(const Field *field) {
    return field->range.max == 0 ? (Range){-LIMIT_MAGNITUDE, LIMIT_MAGNITUDE} : field->range;
}

bool field_has_default(const Field *field) {
    FieldKind kind = field->kind;
    return !field->automatic && !field->required &&
           (kind <= FIELD_COLOR || kind == FIELD_ROTATION || kind == FIELD_SCALE ||
            kind == FIELD_WHICH);
}

static char *text_of(const Field *field, const Value *value) {
    switch (field->kind) {
    case FIELD_COLOR:
        return value->color.spelling == SPELLED_IN_HEX ? NULL : (char *)value->color.spelling;
    case FIELD_TEXT:
    case FIELD_NODE:
    case FIELD_META:
        return value->text;
    default:
        return NULL;
    }
}

static const void *resource_of(const Field *field, const Value *value) {
    switch (field->kind) {
    case FIELD_POINTS:
    case FIELD_COLORS:
    case FIELD_INDICES:
        return value->array;
    case FIELD_TEXTURE:
        return value->texture;
    case FIELD_ASSET:
        return value->asset;
    case FIELD_FONT:
        return value->font;
    case FIELD_PANORAMA:
        return value->environment;
    default:
        return NULL;
    }
}

GPtrArray *node_ids_new(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)g_ref_string_release);
}

GArray *number_list_new(size_t count) {
    return g_array_set_size(g_array_new(false, false, sizeof(double)), (guint)count);
}

void value_retain(const Field *field, const Value *value) {
    char *text = text_of(field, value);
    if (text) {
        g_ref_string_acquire(text);
    } else if (field->kind == FIELD_MATRIX) {
        g_rc_box_acquire(value->matrix);
    } else if (field->kind == FIELD_LENS) {
        g_rc_box_acquire(value->intrinsics);
    } else if (field->kind == FIELD_FILES) {
        g_atomic_rc_box_acquire(value->bundle);
    } else if (field->kind == FIELD_PALETTE) {
        g_atomic_rc_box_acquire(value->palette);
    } else if (field->kind == FIELD_TRACKS) {
        g_atomic_rc_box_acquire(value->tracks);
    } else if (field->kind == FIELD_NUMBERS) {
        g_array_ref(value->list);
    } else if (field->kind == FIELD_NODES) {
        g_ptr_array_ref(value->ids);
    } else {
        resource_retain(resource_of(field, value));
    }
}

void value_release(const Field *field, const Value *value) {
    char *text = text_of(field, value);
    if (text) {
        g_ref_string_release(text);
    } else if (field->kind == FIELD_MATRIX) {
        g_rc_box_release(value->matrix);
    } else if (field->kind == FIELD_LENS) {
        g_rc_box_release(value->intrinsics);
    } else if (field->kind == FIELD_FILES) {
        bundle_release(value->bundle);
    } else if (field->kind == FIELD_PALETTE) {
        palette_release(value->palette);
    } else if (field->kind == FIELD_TRACKS) {
        tracks_release(value->tracks);
    } else if (field->kind == FIELD_NUMBERS) {
        g_array_unref(value->list);
    } else if (field->kind == FIELD_NODES) {
        g_ptr_array_unref(value->ids);
    } else {
        resource_release(resource_of(field, value));
    }
}

bool is_node_id(const char *text) {
    size_t length = 0;
    while (g_ascii_isalnum(text[length]) || (text[length] && strchr("_-.:/", text[length]))) {
        length++;
    }
    return length >= 1 && length <= LIMIT_ID_LENGTH && !text[length];
}

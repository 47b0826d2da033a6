#include "wire/write.h"

#include <string.h>

#include "base/json_writer.h"

void wire_write_matrix(GString *out, const char *key, const Affine *matrix) {
    double columns[16];
    affine_to_columns(matrix, columns);
    json_put_numbers(out, key, columns, G_N_ELEMENTS(columns));
}

void wire_write_box(GString *out, const char *key, const Box *box) {
    if (box_is_empty(box)) {
        json_put_null(out, key);
        return;
    }
    json_open_array(out, key);
    // Adding zero turns negative zeros into plain ones.
    Box plain = {vec3_add(box->min, VEC3(0, 0, 0)), vec3_add(box->max, VEC3(0, 0, 0))};
    json_put_numbers(out, NULL, plain.min.at, 3);
    json_put_numbers(out, NULL, plain.max.at, 3);
    json_close_array(out);
}

void wire_write_array(GString *out, const char *key, const Array *array) {
    const Slice *slice = &array->slice;
    if (slice->listed) {
        json_open_array(out, key);
        for (size_t i = 0; i < slice->count; i++) {
            json_put_number(out, NULL, array_at(array, i));
        }
        json_close_array(out);
        return;
    }
    json_open_object(out, key);
    wire_write_asset(out, "asset", slice->asset);
    json_put_string(out, "type", NUMBER_TYPE_NAMES[slice->type]);
    json_put_number(out, "offset", (double)slice->offset);
    json_put_number(out, "count", (double)slice->count);
    json_close_object(out);
}

static void write_color(GString *out, const char *key, const double rgb[3], const char *spelling) {
    static const char DIGITS[] = "0123456789abcdef";
    char hex[] = "#rrggbb";
    if (spelling == SPELLED_IN_HEX) {
        for (int i = 0; i < 3; i++) {
            long level = lround(rgb[i] * UINT8_MAX);
            hex[1 + 2 * i] = DIGITS[level >> 4 & 15];
            hex[2 + 2 * i] = DIGITS[level & 15];
        }
        spelling = hex;
    }
    if (spelling) {
        json_put_string(out, key, spelling);
    } else {
        json_put_numbers(out, key, rgb, 3);
    }
}

void wire_write_value(GString *out, const char *key, const Field *field, const Value *value) {
    switch (field->kind) {
    case FIELD_BOOLEAN:
        json_put_bool(out, key, value->boolean);
        break;
    case FIELD_INTEGER:
    case FIELD_NUMBER:
        json_put_number(out, key, value->number);
        break;
    case FIELD_VECTOR:
        json_put_numbers(out, key, value->numbers, (size_t)field->size);
        break;
    case FIELD_CHOICE:
        json_put_string(out, key, field->choices[value->choice]);
        break;
    case FIELD_COLOR:
        write_color(out, key, value->color.rgb, value->color.spelling);
        break;
    case FIELD_TEXT:
    case FIELD_NODE:
        json_put_string(out, key, value->text);
        break;
    case FIELD_META:
        json_put_text(out, key, (JsonText){value->text, strlen(value->text)});
        break;
    case FIELD_ROTATION:
    case FIELD_SCALE:
        json_put_numbers(out, key, value->numbers, field->kind == FIELD_ROTATION ? 4 : 3);
        break;
    case FIELD_MATRIX:
        wire_write_matrix(out, key, value->matrix);
        break;
    case FIELD_LENS:
        wire_write_intrinsics(out, key, value->intrinsics);
        break;
    case FIELD_POINTS:
    case FIELD_COLORS:
    case FIELD_INDICES:
        wire_write_array(out, key, value->array);
        break;
    case FIELD_TEXTURE:
        wire_write_texture(out, key, value->texture);
        break;
    case FIELD_WHICH:
        if (value->number < 0) {
            json_put_string(out, key, value->number == WHICH_ALL ? "all" : "none");
        } else {
            json_put_number(out, key, value->number);
        }
        break;
    case FIELD_ASSET:
    case FIELD_FONT:
        wire_write_asset(out, key, field->kind == FIELD_FONT ? value->font->file : value->asset);
        break;
    case FIELD_PANORAMA:
        wire_write_environment(out, key, value->environment);
        break;
    case FIELD_FILES:
        wire_write_files(out, key, value->bundle);
        break;
    case FIELD_PALETTE:
        wire_write_palette(out, key, value->palette);
        break;
    case FIELD_TRACKS:
        wire_write_tracks(out, key, value->tracks);
        break;
    case FIELD_NUMBERS:
        json_put_numbers(out, key, (const double *)value->list->data, value->list->len);
        break;
    case FIELD_NODES:
        wire_write_ids(out, key, value->ids);
        break;
    case FIELD_JSON:
        json_put_text(out, key, value->json);
        break;
    }
}

void wire_write_fields(GString *out, const char *key, const FieldSet *fields, FieldMask unset) {
    json_open_object(out, key);
    MASK_EACH (index, fields->mask | unset) {
        const Field *field = node_type_field(fields->type, index);
        if (field_is_set(fields, index)) {
            wire_write_value(out, field->name, field, field_value(fields, index));
        } else {
            json_put_null(out, field->name);
        }
    }
    json_close_object(out);
}

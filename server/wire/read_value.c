#include <string.h>

#include "base/json_number.h"
#include "image/color.h"
#include "wire/read.h"

static bool read_number(const Field *field, JsonText text, double *number, Error *error) {
    Range range = field_range(field);
    bool whole = field->kind == FIELD_INTEGER;
    *number = json_read_number(text);
    if (number_fits(*number, range, whole)) {
        return true;
    }
    g_autofree char *wanted =
        g_strdup_printf("a%s number %s %.10g and %s %.10g", whole ? " whole" : "",
                        range.above_min ? "above" : "of at least", range.min,
                        range.below_max ? "below" : "at most", range.max);
    wire_refuse(field, wanted, text, error);
    error->kind = range.max_is_limit && *number > range.max ? ERROR_LIMIT : ERROR_INVALID;
    return false;
}

bool wire_read_numbers(const Field *field, const char *wanted, JsonText text, size_t count,
                       double *numbers, Error *error) {
    if (!json_is_array(text)) {
        return wire_refuse(field, wanted, text, error);
    }
    size_t read = 0;
    for (JsonCursor entry = json_cursor(text); json_next(&entry); read++) {
        if (read == count || !json_is_number(entry.value)) {
            return wire_refuse(field, wanted, text, error);
        }
        if (!read_number(field, entry.value, &numbers[read], error)) {
            error_prefix(error, "in entry %zu", read);
            return false;
        }
    }
    return read == count || wire_refuse(field, wanted, text, error);
}

static bool read_vector(const Field *field, JsonText text, double *numbers, Error *error) {
    static const char *const WANTED[] = {
        [2] = "a list of 2 numbers", [3] = "a list of 3 numbers", [4] = "a list of 4 numbers"};
    return wire_read_numbers(field, WANTED[field->size], text, (size_t)field->size, numbers, error);
}

static bool read_scale(const Field *field, JsonText text, double numbers[3], Error *error) {
    if (!json_is_number(text)) {
        return wire_read_numbers(field, "a number, or a list of 3", text, 3, numbers, error);
    }
    bool ok = read_number(field, text, numbers, error);
    numbers[1] = numbers[2] = numbers[0];
    return ok;
}

static bool read_choice(const Field *field, JsonText text, int *choice, Error *error) {
    for (*choice = 0; field->choices[*choice]; ++*choice) {
        if (json_string_is(text, field->choices[*choice])) {
            return true;
        }
    }
    return wire_refuse_unknown(field->name, text, field->choices, error);
}

static bool read_which(const Field *field, JsonText text, double *which, Error *error) {
    static const Field INDEX = {"it", FIELD_INTEGER, .range = {0, INT32_MAX}};
    *which = json_string_is(text, "none") ? WHICH_NONE : WHICH_ALL;
    return *which == WHICH_NONE || json_string_is(text, "all") ||
           read_number(&INDEX, text, which, error) ||
           wire_refuse(field, "a child's index, \"none\" or \"all\"", text, error);
}

static bool read_color(const Field *field, JsonText text, Value *value, Error *error) {
    static const char WANTED[] =
        "\"#rgb\", \"#rrggbb\", a CSS colour name, or [r, g, b] from 0 to 1";
    g_autofree char *spelling = json_read_string(text);
    if (!spelling) {
        return wire_read_numbers(&(Field){field->name, RANGE_FRACTION}, WANTED, text, 3,
                                 value->color.rgb, error);
    }
    if (!color_parse(spelling, value->color.rgb)) {
        return wire_refuse(field, WANTED, text, error);
    }
    bool hex =
        *spelling == '#' && strlen(spelling) == 7 && strspn(spelling + 1, "0123456789abcdef") == 6;
    value->color.spelling = hex ? SPELLED_IN_HEX : g_ref_string_new(spelling);
    return true;
}

static bool keep_text(const Field *field, const char *text, size_t size, Value *value,
                      Error *error) {
    int most = field->size ? field->size : LIMIT_TEXT_BYTES;
    if (size > (size_t)most) {
        return fail(error, ERROR_LIMIT, "%s may have %d bytes at most", field->name, most);
    }
    value->text = g_ref_string_new_len(text, (gssize)size);
    return true;
}

static bool read_text(const Field *field, JsonText text, Value *value, Error *error) {
    // Every op has ids, and they need neither escapes nor a copy in between.
    if (field->kind == FIELD_NODE && json_is_string(text) && text.size - 2 <= LIMIT_ID_LENGTH) {
        value->text = g_ref_string_new_len(text.start + 1, (gssize)text.size - 2);
        if (is_node_id(value->text)) {
            return true;
        }
        g_clear_pointer(&value->text, g_ref_string_release);
    }
    g_autofree char *content = json_read_string(text);
    if (field->kind == FIELD_NODE && !(content && is_node_id(content))) {
        return wire_refuse(field, "a node's id (1 to 128 of A-Z a-z 0-9 _ - . : /)", text, error);
    }
    return content ? keep_text(field, content, strlen(content), value, error)
                   : wire_refuse(field, "a string", text, error);
}

static bool read_matrix(const Field *field, JsonText text, Value *value, Error *error) {
    Affine matrix;
    bool ok = wire_read_matrix(field, text, &matrix, error);
    value->matrix = ok ? g_rc_box_dup(sizeof matrix, &matrix) : NULL;
    return ok;
}

bool wire_read_value(const WireSource *source, const Field *field, JsonText text, Value *value,
                     Error *error) {
    memset(value, 0, sizeof *value);
    switch (field->kind) {
    case FIELD_BOOLEAN:
        value->boolean = *text.start == 't';
        return value->boolean || *text.start == 'f' ||
               wire_refuse(field, "true or false", text, error);
    case FIELD_INTEGER:
    case FIELD_NUMBER:
        return read_number(field, text, &value->number, error);
    case FIELD_VECTOR:
        return read_vector(field, text, value->numbers, error);
    case FIELD_CHOICE:
        return read_choice(field, text, &value->choice, error);
    case FIELD_COLOR:
        return read_color(field, text, value, error);
    case FIELD_TEXT:
    case FIELD_NODE:
        return read_text(field, text, value, error);
    case FIELD_META:
        return json_is_object(text) ? keep_text(field, text.start, text.size, value, error)
                                    : wire_refuse(field, "an object", text, error);
    case FIELD_ROTATION:
        return wire_read_rotation(field, text, value->numbers, error);
    case FIELD_SCALE:
        return read_scale(field, text, value->numbers, error);
    case FIELD_MATRIX:
        return read_matrix(field, text, value, error);
    case FIELD_LENS:
        value->intrinsics = wire_read_intrinsics(field, text, error);
        return value->intrinsics != NULL;
    case FIELD_POINTS:
    case FIELD_COLORS:
    case FIELD_INDICES:
        value->array = wire_read_array(source, field, text, error);
        return value->array != NULL;
    case FIELD_TEXTURE:
        value->texture = wire_read_texture(source, field, text, error);
        return value->texture != NULL;
    case FIELD_WHICH:
        return read_which(field, text, &value->number, error);
    case FIELD_ASSET:
        value->asset = wire_read_asset(source, field, text, error);
        return value->asset != NULL;
    case FIELD_FONT:
        value->font = wire_read_font(source, field, text, error);
        return value->font != NULL;
    case FIELD_PANORAMA:
        value->environment = wire_read_environment(source, field, text, error);
        return value->environment != NULL;
    case FIELD_FILES:
        value->bundle = wire_read_files(source, field, text, error);
        return value->bundle != NULL;
    case FIELD_PALETTE:
        value->palette = wire_read_palette(source, field, text, error);
        return value->palette != NULL;
    case FIELD_TRACKS:
        value->tracks = wire_read_tracks(source, field, text, error);
        return value->tracks != NULL;
    case FIELD_NUMBERS:
        value->list = wire_read_number_list(field, text, error);
        return value->list != NULL;
    case FIELD_NODES:
        value->ids = wire_read_ids(field, text, error);
        return value->ids != NULL;
    case FIELD_JSON:
        value->json = text;
        return true;
    }
    g_assert_not_reached();
}

#include "scene/splice.h"

#include <string.h>

static const Array *array_in(const Field *field, const Value *value) {
    return field->kind != FIELD_PALETTE ? value->array
           : value->palette             ? value->palette->choices
                                        : NULL;
}

static size_t count_of(const Draft *draft) {
    return draft->bytes->len / number_size(draft->type);
}

// Borrows the bytes, until they are resized.
static Array view_of(const Draft *draft) {
    return (Array){.slice = {.type = draft->type, .count = count_of(draft)},
                   .data = draft->bytes->data};
}

static void put_number(uint8_t *bytes, NumberType type, size_t index, double number) {
    union {
        float f32;
        double f64;
        uint32_t whole; // little-endian, so its first bytes are the narrower types
    } as = {.f64 = number};
    if (type == NUMBER_F32) {
        as.f32 = (float)number;
    } else if (number_is_integer(type)) {
        as.whole = (uint32_t)number;
    }
    memcpy(bytes + index * number_size(type), &as, number_size(type));
}

static bool check_size(size_t count, NumberType type, Error *error) {
    return count * number_size(type) <= G_MAXINT ||
           fail(error, ERROR_LIMIT, "an array over 2 GiB cannot be spliced; set it whole");
}

bool draft_begin(Draft *draft, const FieldSet *fields, const Op *op, Error *error) {
    size_t index = splice_field(op);
    const Field *field = node_type_field(fields->type, index);
    const Array *old = array_in(field, field_value(fields, index));
    const Value *model = field_value(old ? fields : op->fields, index);
    const Slice *slice = &array_in(field, model)->slice;
    if (!check_size(array_count(old), slice->type, error)) {
        return false;
    }
    *draft =
        (Draft){index, field, slice->type, slice->listed, g_byte_array_new(), SIZE_MAX, SIZE_MAX};
    if (old && array_count(old) > 0) {
        g_byte_array_append(draft->bytes, old->data,
                            (guint)(slice->count * number_size(slice->type)));
    }
    if (field->kind == FIELD_PALETTE) {
        draft->palette = palette_new();
        draft->palette->listed = model->palette->listed;
        draft->places = g_hash_table_new(g_str_hash, g_str_equal);
        for (size_t i = 0; old && i < model->palette->ids.count; i++) {
            char *id = model->palette->ids.items[i];
            g_hash_table_insert(draft->places, id ? id : "", GSIZE_TO_POINTER(i));
            palette_add(draft->palette, id);
        }
    }
    return true;
}

// One of the op's values, as the draft holds it.
static double number_for(Draft *draft, const Value *given, size_t index) {
    const Array *values = array_in(draft->field, given);
    double number = array_at(values, index);
    if (draft->palette) {
        return palette_place(draft->palette, draft->places,
                             given->palette->ids.items[(size_t)number]);
    }
    if (draft->field->kind != FIELD_COLORS) {
        return fabs(number) <= LIMIT_MAGNITUDE ? number : NAN;
    }
    number /= values->slice.type == NUMBER_U8 ? UINT8_MAX : 1;
    number = lesser(1, greater(0, number));
    return draft->type == NUMBER_U8 ? round(number * UINT8_MAX) : number;
}

// The same type, unless it is an integer one that cannot hold the number.
static NumberType type_to_hold(NumberType type, double number) {
    if (!number_is_integer(type)) {
        return type;
    }
    if (!(number >= 0 && number <= UINT32_MAX && number == trunc(number))) {
        return NUMBER_F64;
    }
    return (uint64_t)number >> 8 * number_size(type) == 0 ? type : NUMBER_U32;
}

static void widen(Draft *draft, NumberType type) {
    Array old = view_of(draft);
    GByteArray *bytes = g_byte_array_new();
    g_byte_array_set_size(bytes, (guint)(old.slice.count * number_size(type)));
    for (size_t i = 0; i < old.slice.count; i++) {
        put_number(bytes->data, type, i, array_at(&old, i));
    }
    g_byte_array_unref(draft->bytes);
    draft->bytes = bytes;
    draft->type = type;
}

static void make_gap(Draft *draft, size_t start, size_t removed, size_t added) {
    size_t size = number_size(draft->type), count = count_of(draft);
    size_t after = count - start - removed, total = count - removed + added;
    draft->same_before = MIN(draft->same_before, start);
    draft->same_after = MIN(draft->same_after, after);
    g_byte_array_set_size(draft->bytes, (guint)(MAX(count, total) * size));
    if (after > 0 && added != removed) {
        uint8_t *gap = draft->bytes->data + start * size;
        memmove(gap + added * size, gap + removed * size, after * size);
    }
    g_byte_array_set_size(draft->bytes, (guint)(total * size));
}

static bool place_cut(const Draft *draft, const Op *op, size_t added, size_t *removed,
                      Error *error) {
    const Field *field = draft->field;
    size_t count = count_of(draft);
    if (op->start > count) {
        return fail_field(error, "start", "start is %zu, but %s has %zu entries", op->start,
                          field->name, count);
    }
    *removed = op->has_remove ? op->remove : MIN(added, count - op->start);
    if (*removed > count - op->start) {
        return fail_field(error, "remove", "remove is %zu, but %s has %zu entries from %zu on",
                          op->remove, field->name, count - op->start, op->start);
    }
    count += added - *removed;
    return count % (size_t)MAX(field->size, 1) == 0 ||
           fail_field(error, "values", "%s would have %zu numbers, but they go in groups of %d",
                      field->name, count, field->size);
}

bool draft_splice(Draft *draft, const Op *op, size_t *removed, Error *error) {
    const Value *given = field_value(op->fields, draft->index);
    size_t added = array_count(array_in(draft->field, given));
    if (!place_cut(draft, op, added, removed, error)) {
        return false;
    }
    NumberType type = draft->type;
    for (size_t i = 0; i < added; i++) {
        type = type_to_hold(type, number_for(draft, given, i));
    }
    if (!check_size(count_of(draft) + added, type, error)) {
        return false;
    }
    if (type != draft->type) {
        widen(draft, type);
    }
    make_gap(draft, op->start, *removed, added);
    for (size_t i = 0; i < added; i++) {
        put_number(draft->bytes->data, type, op->start + i, number_for(draft, given, i));
    }
    return true;
}

// A list shows only the ids that faces have, so no others may linger to be warned of.
static void drop_unused_ids(Draft *draft) {
    Palette *used = palette_new();
    used->listed = true;
    g_autofree size_t *ordinals = g_new0(size_t, draft->palette->ids.count + 1);
    Array choices = view_of(draft);
    for (size_t face = 0; face < choices.slice.count; face++) {
        size_t choice = (size_t)array_at(&choices, face);
        if (!ordinals[choice]) {
            palette_add(used, draft->palette->ids.items[choice]);
            ordinals[choice] = used->ids.count;
        }
        put_number(draft->bytes->data, draft->type, face, (double)(ordinals[choice] - 1));
    }
    palette_release(draft->palette);
    draft->palette = used;
}

// A new set with the draft's field holding those of its numbers.
static FieldSet *fields_holding(const Draft *draft, const uint8_t *bytes, size_t size,
                                const NodeType *type, Resources *resources, Error *error) {
    AssetContent content = asset_inspect(bytes, size);
    Slice slice = {asset_add(resources, &content, error), draft->type,
                   .count = size / number_size(draft->type), .listed = draft->listed};
    if (!slice.asset) {
        return NULL;
    }
    Array *array = array_get(resources, &slice);
    Value values[MOST_FIELDS];
    values[draft->index] = (Value){0};
    if (draft->palette) {
        draft->palette->choices = resource_retain(array);
        values[draft->index].palette = draft->palette;
    } else {
        values[draft->index].array = array;
    }
    FieldSet *changes = field_set_new(type, FIELD_BIT(draft->index), values);
    resource_release(array);
    resource_release(slice.asset);
    return changes;
}

FieldSet *draft_finish(Draft *draft, const NodeType *type, Resources *resources, Error *error) {
    if (draft->palette && draft->palette->listed) {
        drop_unused_ids(draft);
    }
    return fields_holding(draft, draft->bytes->data, draft->bytes->len, type, resources, error);
}

// A splice tidies its values, and its result is a whole asset.
static bool could_be_spliced_back(Draft *draft, const Value *old, size_t start, size_t end) {
    size_t size = number_size(draft->type);
    bool exact =
        array_count(old->array) * size == g_bytes_get_size(old->array->slice.asset->content.bytes);
    for (size_t i = start; exact && i < end; i++) {
        uint8_t tidied[sizeof(double)];
        put_number(tidied, draft->type, 0, number_for(draft, old, i));
        exact = memcmp(tidied, old->array->data + i * size, size) == 0;
    }
    return exact;
}

bool draft_way_back(Draft *draft, const FieldSet *fields, Resources *resources, Op *op) {
    enum { SHORT_ARRAY = 256 };
    const Value *old = field_value(fields, draft->index);
    size_t count = draft->palette ? 0 : array_count(old->array), size = number_size(draft->type);
    if (count <= SHORT_ARRAY || old->array->slice.type != draft->type) {
        return false;
    }
    size_t start = MIN(draft->same_before, count),
           same_after = MIN(draft->same_after, count - start);
    size_t end = count - same_after;
    if (end - start > count / 2 || !could_be_spliced_back(draft, old, start, end)) {
        return false;
    }
    *op = (Op){OP_SPLICE,
               .fields = fields_holding(draft, old->array->data + start * size,
                                        (end - start) * size, fields->type, resources, &(Error){0}),
               .start = start, .remove = count_of(draft) - start - same_after, .has_remove = true};
    return op->fields != NULL;
}

void draft_clear(Draft *draft) {
    g_clear_pointer(&draft->bytes, g_byte_array_unref);
    g_clear_pointer(&draft->places, g_hash_table_unref);
    g_clear_pointer(&draft->palette, palette_release);
}

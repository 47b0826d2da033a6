#include "scene/field_set.h"

#include <string.h>

static bool is_wide(const Field *field) {
    return field->kind == FIELD_VECTOR || field->kind == FIELD_COLOR ||
           field->kind == FIELD_ROTATION || field->kind == FIELD_SCALE;
}

static size_t size_in(const FieldSet *set, size_t index) {
    return field_set_wide(set) & FIELD_BIT(index) ? sizeof(Value) : sizeof(double);
}

FieldSet *field_set_new(const NodeType *type, FieldMask mask, const Value *values) {
    FieldSet head = {type, mask, .references = 1};
    size_t size = 0;
    MASK_EACH (index, mask) {
        bool whole = is_wide(node_type_field(type, index));
        head.wide_own |= whole && index >= NODE_OWN ? 1U << (index - NODE_OWN) : 0;
        g_assert(whole == (size_in(&head, index) == sizeof(Value)));
        size += size_in(&head, index);
    }
    // The last value can be read whole, even if it is narrow.
    FieldMask wide = field_set_wide(&head);
    size_t padding = wide ? 0 : sizeof(Value) - sizeof(double);
    // Not calloc, which passes over the allocator's cache.
    FieldSet *set = g_malloc(sizeof *set + size + padding);
    *set = head;
    double *word = set->words;
    MASK_EACH (index, mask & ~wide) {
        word = mempcpy(word, &values[index], sizeof(double));
    }
    MASK_EACH (index, wide) {
        word = mempcpy(word, &values[index], sizeof(Value));
    }
    memset(word, 0, padding);
    MASK_EACH (index, mask) {
        value_retain(node_type_field(type, index), &values[index]);
    }
    return set;
}

FieldSet *field_set_merge(const FieldSet *base, const FieldSet *changes, FieldMask unset) {
    FieldMask mask = (base->mask & ~unset) | (changes ? changes->mask : 0);
    Value values[MOST_FIELDS];
    MASK_EACH (index, mask) {
        values[index] =
            *field_value(changes && field_is_set(changes, index) ? changes : base, index);
    }
    return field_set_new(base->type, mask, values);
}

FieldSet *field_set_with(const FieldSet *base, size_t index, const Value *value) {
    Value values[MOST_FIELDS];
    MASK_EACH (each, base->mask) {
        values[each] = *field_value(base, each);
    }
    values[index] = *value;
    return field_set_new(base->type, base->mask | FIELD_BIT(index), values);
}

FieldMask field_set_differences(const FieldSet *a, const FieldSet *b) {
    FieldMask differing = a->mask ^ b->mask;
    MASK_EACH (index, a->mask & b->mask) {
        const void *first = field_value(a, index), *second = field_value(b, index);
        differing |= memcmp(first, second, size_in(a, index)) != 0 ? FIELD_BIT(index) : 0;
    }
    return differing;
}

FieldSet *field_set_retain(FieldSet *set) {
    if (set) {
        set->references++;
    }
    return set;
}

void field_set_release(FieldSet *set) {
    if (!set || --set->references > 0) {
        return;
    }
    MASK_EACH (index, set->mask) {
        value_release(node_type_field(set->type, index), field_value(set, index));
    }
    g_free(set);
}

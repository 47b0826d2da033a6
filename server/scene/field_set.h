// The fields that are set on a node. Immutable and counted, so nodes and ops share them.
#pragma once

#include "scene/node_type.h"

// The values that need only a word come first, and take only that. So a Value that is read from a
// set may run on into the next.
struct FieldSet {
    const NodeType *type;
    FieldMask mask;
    uint32_t references;
    uint32_t wide_own; // which of its own fields take a whole Value, from NODE_OWN on
    double words[];
};

// Retains `values[index]` for each index in the mask.
FieldSet *field_set_new(const NodeType *type, FieldMask mask, const Value *values);

// `base` less the fields in `unset`, with those of `changes`, which may be NULL.
FieldSet *field_set_merge(const FieldSet *base, const FieldSet *changes, FieldMask unset);

// `base` with one field set.
FieldSet *field_set_with(const FieldSet *base, size_t index, const Value *value);

// Which of the fields differ. Values that are held by reference differ unless they are one object.
FieldMask field_set_differences(const FieldSet *a, const FieldSet *b);

// Whether the fields agree with each other, as their type sees it.
static inline bool field_set_check(const FieldSet *set, const Scene *scene, Error *error) {
    return !set->type->check || set->type->check(set, scene, error);
}

FieldSet *field_set_retain(FieldSet *set);
void field_set_release(FieldSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FieldSet, field_set_release)

static inline bool field_is_set(const FieldSet *set, size_t index) {
    return set->mask & FIELD_BIT(index);
}

#define WIDE_COMMON_FIELDS                                                                         \
    (FIELD_BIT(NODE_TRANSLATION) | FIELD_BIT(NODE_ROTATION) | FIELD_BIT(NODE_SCALE) |              \
     FIELD_BIT(NODE_COLOR) | FIELD_BIT(NODE_EMISSIVE) | FIELD_BIT(NODE_AMBIENT) |                  \
     FIELD_BIT(NODE_SPECULAR) | FIELD_BIT(NODE_SHEEN))

enum { WORDS_A_VALUE = sizeof(Value) / sizeof(double) };

static inline FieldMask field_set_wide(const FieldSet *set) {
    return set->mask & (WIDE_COMMON_FIELDS | (FieldMask)set->wide_own << NODE_OWN);
}

// The value that is set, else the field's default.
static inline const Value *field_value(const FieldSet *set, size_t index) {
    if (!field_is_set(set, index)) {
        return &node_type_field(set->type, index)->initial;
    }
    FieldMask wide = field_set_wide(set), narrow = set->mask & ~wide,
              earlier = FIELD_BIT(index) - 1;
    int word = wide & FIELD_BIT(index) ? __builtin_popcountll(narrow) +
                                             WORDS_A_VALUE * __builtin_popcountll(wide & earlier)
                                       : __builtin_popcountll(narrow & earlier);
    return (const Value *)(set->words + word);
}

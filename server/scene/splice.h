// Replaces parts of an array field's value.
//
// An array is immutable and named by its hash, so making one costs its whole length. A draft takes
// any number of splices for that price.
#pragma once

#include "scene/op.h"

typedef struct {
    size_t index; // of the field
    const Field *field;
    NumberType type;
    bool listed;
    GByteArray *bytes;
    size_t same_before, same_after; // how many numbers at either end no splice has reached
    Palette *palette;               // of face_materials: the ids that the numbers stand for
    GHashTable *places;             // for palette_place
} Draft;

// Copies what `fields` has in the op's field.
bool draft_begin(Draft *draft, const FieldSet *fields, const Op *op, Error *error);
// `removed` gets how many entries went.
bool draft_splice(Draft *draft, const Op *op, size_t *removed, Error *error);
// A new set with just that field, or NULL. The draft can then take no more splices.
FieldSet *draft_finish(Draft *draft, const NodeType *type, Resources *resources, Error *error);
// Fills a splice, all but its id, that turns the draft back into exactly the array that `fields`
// has. False if there is none that is much shorter than that array.
bool draft_way_back(Draft *draft, const FieldSet *fields, Resources *resources, Op *op);
void draft_clear(Draft *draft);

static inline size_t splice_field(const Op *op) {
    return (size_t)__builtin_ctzll(op->fields->mask);
}

static inline bool field_can_be_spliced(const Field *field) {
    return field->kind == FIELD_POINTS || field->kind == FIELD_COLORS ||
           field->kind == FIELD_INDICES || field->kind == FIELD_PALETTE;
}

#include "scene/nodes/instances.h"

#include <inttypes.h>

#include "scene/rule.h"

static const Field FIELDS[] = {
    {"matrices", FIELD_POINTS,
     "16 numbers for each entry, column-major. One that holds something not a number is skipped.",
     .size = 16, .fixed = true},
    {"positions", FIELD_POINTS, "Or x, y, z for each entry.", .size = 3, .fixed = true},
    {"colors", FIELD_COLORS,
     "sRGB for each entry, which multiplies the colours below: 0 to 1, or 0 to 255 as u8.",
     .size = 3},
};

static size_t placing_field(const FieldSet *fields) {
    return field_is_set(fields, INSTANCES_MATRICES) ? INSTANCES_MATRICES : INSTANCES_POSITIONS;
}

static size_t stride_of(const FieldSet *fields) {
    return (size_t)FIELDS[placing_field(fields) - NODE_OWN].size;
}

size_t instances_count(const FieldSet *fields) {
    return array_count(field_value(fields, placing_field(fields))->array) / stride_of(fields);
}

bool matrices_check_last_rows(const Array *matrices, const char *field, Error *error) {
    size_t count = array_count(matrices) / 16;
    for (size_t end = 0; end < MIN(count, 2); end++) {
        size_t entry = end * (count - 1), at = entry * 16;
        double off = fabs(array_at(matrices, at + 3)) + fabs(array_at(matrices, at + 7)) +
                     fabs(array_at(matrices, at + 11));
        if (off > 1e-5) {
            return fail_field(error, field,
                              "matrix %zu must have 0, 0, 0, 1 as its last row. They are "
                              "column-major, so the translation is in entries 12 to 14",
                              entry);
        }
    }
    return true;
}

static bool check(const FieldSet *fields, const Scene *scene, Error *error) {
    if (field_is_set(fields, INSTANCES_MATRICES) && field_is_set(fields, INSTANCES_POSITIONS)) {
        return fail_field(error, "positions", "give either matrices or positions, not both");
    }
    size_t count = instances_count(fields), most = MIN(scene->limits->paths, INT32_MAX);
    if (count > most) {
        return fail(error, ERROR_LIMIT, "a scene may have %zu entries (the limit paths)", most);
    }
    size_t colors = array_count(field_value(fields, INSTANCES_COLORS)->array);
    return (colors == 0 || colors == count * 3 ||
            fail_field(error, "colors", "colors has %zu numbers, but %zu entries need %zu", colors,
                       count, count * 3)) &&
           matrices_check_last_rows(field_value(fields, INSTANCES_MATRICES)->array, "matrices",
                                    error);
}

Entries *instances_entries(const FieldSet *fields, Resources *resources) {
    return entries_get(resources, field_value(fields, placing_field(fields))->array,
                       stride_of(fields), field_value(fields, INSTANCES_COLORS)->array);
}

static void admit(State *state, const Occasion *child) {
    Entries *entries = instances_entries(child->parent_fields, child->scene->resources);
    state_enclose(state, &(Within){WITHIN_ENTRIES, .frame = state->world, .entries = entries,
                                   .entry = EVERY_ENTRY, .instance = child->parent_instance});
    state->world = AFFINE_IDENTITY;
    resource_release(entries);
}

const NodeType TYPE_INSTANCES = {
    .name = "instances",
    .doc = "Draws its children once for each entry. The entries stay an array, so a million are "
           "cheap.",
    .sealed = true,
    .fields = SPAN(FIELDS),
    .check = check,
    .admit = admit,
};

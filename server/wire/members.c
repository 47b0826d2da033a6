#include <string.h>

#include "wire/read.h"

static bool refuse_key(FieldTable table, const char *what, JsonText key, Error *error) {
    const char *names[MOST_FIELDS + 1] = {0};
    size_t count = 0;
    LIST_EACH (row, &table) {
        if (*row) {
            names[count++] = (*row)->name;
        }
    }
    wire_refuse_unknown(what, key, names, error);
    g_autofree char *name = json_read_string(key);
    error_set_field(error, name);
    return false;
}

// The first letter rules out most rows without a call.
static bool is_key_of(JsonText key, const Field *field) {
    return field && (key.start[1] == *field->name || key.start[1] == '\\') &&
           json_string_is(key, field->name);
}

static bool read_member(const WireSource *source, const char *what, const JsonCursor *member,
                        Members *members, Error *error) {
    FieldTable table = members->table;
    size_t index = 0;
    while (index < table.count && !is_key_of(member->key, table.items[index])) {
        index++;
    }
    if (index == table.count) {
        return refuse_key(table, what, member->key, error);
    }
    const Field *field = table.items[index];
    if ((members->set | members->null) & FIELD_BIT(index)) {
        return fail_field(error, field->name, "%s is given twice", field->name);
    }
    if (json_is_null(member->value)) {
        members->null |= FIELD_BIT(index);
        return true;
    }
    if (!wire_read_value(source, field, member->value, &members->values[index], error)) {
        error_set_field(error, field->name);
        return false;
    }
    members->set |= FIELD_BIT(index);
    return true;
}

bool wire_read_members(const WireSource *source, FieldTable table, const char *what,
                       JsonText object, Members *members, Error *error) {
    members->table = table;
    members->set = members->null = 0;
    JsonText present = object.start ? object : (JsonText){"{}", 2};
    for (JsonCursor member = json_cursor(present); json_next(&member);) {
        if (!read_member(source, what, &member, members, error)) {
            return false;
        }
    }
    for (size_t index = 0; index < table.count; index++) {
        const Field *field = table.items[index];
        if (field && field->required && !(members->set & FIELD_BIT(index))) {
            return fail_field(error, field->name, "the %s %s %s", what, field->name,
                              members->null & FIELD_BIT(index) ? "must not be null" : "is missing");
        }
    }
    return true;
}

void members_clear(Members *members) {
    MASK_EACH (index, members->set) {
        value_release(members->table.items[index], &members->values[index]);
    }
    members->set = 0;
}

// The bit of the row with that name, if it is among those.
static FieldMask bit_named(const Members *members, FieldMask among, const char *name) {
    MASK_EACH (index, among) {
        const char *other = members->table.items[index]->name;
        if (other == name || (*other == *name && strcmp(other, name) == 0)) {
            return FIELD_BIT(index);
        }
    }
    return 0;
}

bool members_has(const Members *members, const char *name) {
    return bit_named(members, members->set, name);
}

bool members_has_null(const Members *members, const char *name) {
    return bit_named(members, members->null, name);
}

const Value *members_get(const Members *members, const char *name) {
    FieldMask bit = bit_named(members, members->set, name);
    if (bit) {
        return &members->values[__builtin_ctzll(bit)];
    }
    LIST_EACH (row, &members->table) {
        if (*row && strcmp((*row)->name, name) == 0) {
            return &(*row)->initial;
        }
    }
    g_assert_not_reached();
}

#include "scene/node_type.h"

#include <string.h>

#define NODE_TYPE_ADDRESS(type) &(type),
const NodeType *const NODE_TYPES[NODE_TYPE_COUNT] = {NODE_TYPE_TABLE(NODE_TYPE_ADDRESS)};

const NodeType *node_type_named(const char *name) {
    for (size_t i = 0; i < NODE_TYPE_COUNT; i++) {
        if (strcmp(NODE_TYPES[i]->name, name) == 0) {
            return NODE_TYPES[i];
        }
    }
    return NULL;
}

size_t node_type_number(const NodeType *type) {
    size_t number = 0;
    while (NODE_TYPES[number] != type) {
        number++;
    }
    return number;
}

const Field *node_type_field(const NodeType *type, size_t index) {
    if (index >= NODE_OWN) {
        return index - NODE_OWN < type->fields.count ? &type->fields.items[index - NODE_OWN] : NULL;
    }
    bool absent =
        index == NODE_SHAPE_MATRIX ? !type->shape : index >= NODE_MATERIAL && type->no_appearance;
    return absent ? NULL : &COMMON_FIELDS[index];
}

FieldTable node_type_table(const NodeType *type, const Field *rows[MOST_FIELDS]) {
    FieldTable table = {rows, NODE_OWN + type->fields.count};
    for (size_t index = 0; index < table.count; index++) {
        rows[index] = node_type_field(type, index);
    }
    return table;
}

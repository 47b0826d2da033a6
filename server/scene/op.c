#include "scene/op.h"

Op op_for_link(OpKind kind, const Link *link) {
    return (Op){kind,
                link->child->id,
                link->parent->id,
                .index = link_index(link),
                .has_index = true,
                .place = link->place};
}

void op_list_push(OpList *list, Op op) {
    char *strings[] = {op.id, op.parent, op.from, op.as, op.after};
    for (size_t i = 0; i < G_N_ELEMENTS(strings); i++) {
        if (strings[i]) {
            g_ref_string_acquire(strings[i]);
        }
    }
    field_set_retain(op.fields);
    op.found = NULL;
    list_push(list, op);
}

void op_list_free(OpList *list) {
    LIST_EACH (op, list) {
        op_list_fetch_ahead(list, op);
        op_clear(op);
    }
    list_free(list);
}

void op_clear(Op *op) {
    g_clear_pointer(&op->id, g_ref_string_release);
    g_clear_pointer(&op->parent, g_ref_string_release);
    g_clear_pointer(&op->from, g_ref_string_release);
    g_clear_pointer(&op->after, g_ref_string_release);
    g_clear_pointer(&op->as, g_ref_string_release);
    g_clear_pointer(&op->fields, field_set_release);
}

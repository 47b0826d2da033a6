// One step of an edit.
#pragma once

#include "scene/scene.h"

typedef enum {
    OP_ADD,
    OP_SET,
    OP_SPLICE,
    OP_LINK,
    OP_UNLINK,
    OP_MOVE,
    OP_COPY,
    OP_REMOVE,
    OP_CLEAR,
    OP_KIND_COUNT,
} OpKind;

// The strings are GRefStrings, or NULL where absent.
typedef struct {
    OpKind kind;
    char *id;
    char *parent; // when absent, `add` and `copy` choose one, unless `detached`
    char *from, *as, *after;
    Node *found;      // the node with that id, if the op was just read; never kept in a list
    FieldSet *fields; // which also gives the type to `add`; in `splice`, the values to put in
    FieldMask unset;
    size_t index, start, remove;
    uint32_t place; // 0 lets the scene choose
    bool has_index, has_remove, detached, replace, missing_ok, keep_world;
} Op;

// The `link` or `unlink` of exactly that place. It borrows the ids.
Op op_for_link(OpKind kind, const Link *link);

// Holds a reference to everything in its ops.
typedef LIST(Op) OpList;

void op_list_push(OpList *list, Op op);
void op_list_free(OpList *list);

// Releases what the op holds.
void op_clear(Op *op);

// For a loop over a list: what its ops point to lies anywhere in memory. Unless this is inlined,
// GCC drops the call as having no effect.
G_ALWAYS_INLINE static inline void op_list_fetch_ahead(const OpList *list, const Op *op) {
    enum { AHEAD = 8, CACHE_LINE = 64 };
    if (list->items + list->count - op > AHEAD && op[AHEAD].id && op[AHEAD].fields) {
        __builtin_prefetch(op[AHEAD].id);
        // Where a GRefString keeps its count.
        __builtin_prefetch(op[AHEAD].id - 4 * sizeof(void *));
        __builtin_prefetch(op[AHEAD].fields);
        __builtin_prefetch((const char *)op[AHEAD].fields + CACHE_LINE);
    }
}

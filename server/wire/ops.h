// Ops to and from JSON.
#pragma once

#include "scene/edit.h"
#include "wire/read.h"

typedef struct {
    const char *name;
    const char *doc;
    FieldTable keys; // the first is `op`
} OpForm;

extern const OpForm OP_FORMS[OP_KIND_COUNT];

// The scene gives the type of a node to `set`. The caller clears the op, even on failure.
bool wire_read_op(const Scene *scene, const WireSource *source, JsonText text, Op *op,
                  Error *error);

// Fills the op's `fields`, and for a `set` its `unset`.
bool wire_read_fields(const WireSource *source, const NodeType *type, JsonText text, Op *op,
                      Error *error);

void wire_write_op(GString *out, const Op *op);
void wire_write_ops(GString *out, const char *key, const OpList *ops);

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

// Reads and applies each op of a list in turn. On failure the edit must be rolled back.
// `attachment` may be NULL.
bool wire_apply_ops(Edit *edit, Asset *attachment, JsonText ops, Error *error);

void wire_write_ops(GString *out, const char *key, const OpList *ops);

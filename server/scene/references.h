// The weak references among a node's fields.
#pragma once

#include "scene/field_set.h"

// Calls `visit` with the id of each node whose changes can change this one. An id may repeat.
void references_each(const FieldSet *fields, void (*visit)(void *data, const char *id), void *data);

// The names of the fields, of any type, that can name a node of the same scene.
GPtrArray *references_fields(void);

// A new set, with each id that is a key of `new_ids` turned to its value, a GRefString.
FieldSet *references_redirect(const FieldSet *fields, GHashTable *new_ids);

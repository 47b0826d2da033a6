#pragma once

#include "resource/entries.h"
#include "scene/field_set.h"

enum { INSTANCES_MATRICES = NODE_OWN, INSTANCES_POSITIONS, INSTANCES_COLORS };

size_t instances_count(const FieldSet *fields);
// A new reference.
Entries *instances_entries(const FieldSet *fields, Resources *resources);

// Row-major matrices are the usual mistake, and show in the first and the last. It may be NULL.
bool matrices_check_last_rows(const Array *matrices, const char *field, Error *error);

// Objects that have several forms, which are told apart by their keys.
#pragma once

#include "scene/field.h"

// For an object that has been refused. If it has a key of none of the forms, that may be a
// misspelling of the one that chooses the form, so the error becomes about that key.
void wire_blame_stray_key(const FieldTable *forms, size_t count, JsonText object, Error *error);

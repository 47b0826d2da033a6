// Values to JSON, in a form that reads back as the same value. `key` is as in base/json_writer.h.
#pragma once

#include "scene/field_set.h"

void wire_write_value(GString *out, const char *key, const Field *field, const Value *value);

// An object of the fields that are set, and of a null for each in `unset`.
void wire_write_fields(GString *out, const char *key, const FieldSet *fields, FieldMask unset);

void wire_write_matrix(GString *out, const char *key, const Affine *matrix);
// [min, max], or null if it is empty.
void wire_write_box(GString *out, const char *key, const Box *box);

void wire_write_intrinsics(GString *out, const char *key, const Intrinsics *intrinsics);
void wire_write_texture(GString *out, const char *key, const Texture *texture);
void wire_write_asset(GString *out, const char *key, const Asset *asset);
void wire_write_array(GString *out, const char *key, const Array *array);
void wire_write_environment(GString *out, const char *key, const Environment *environment);
void wire_write_files(GString *out, const char *key, const Bundle *files);
void wire_write_palette(GString *out, const char *key, const Palette *palette);
void wire_write_ids(GString *out, const char *key, const GPtrArray *ids);
void wire_write_tracks(GString *out, const char *key, const Tracks *tracks);

// The keys of the objects among those values, for their schemas.
extern const FieldTable TEXTURE_KEYS, TRACK_KEYS, INTRINSICS_KEYS;

// Checked JSON text to values, as their fields describe them.
#pragma once

#include "scene/field.h"

typedef struct {
    const Field *field;
    JsonText text;
    Array *array;
} RecentArray;

// The shapes of one edit often name the same arrays, which are then read only once.
enum { RECENT_ARRAYS = 256 };
typedef struct {
    RecentArray by_hash[RECENT_ARRAYS];
    bool has_any;
} RecentArrays;

void recent_arrays_clear(RecentArrays *recent);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RecentArrays, recent_arrays_clear)

// Where the arrays and images that values name are found.
typedef struct {
    Resources *resources;
    GMutex *lock; // held while using them, so that readers can stand in for the main thread in turn
    Asset *attachment; // the bytes that came with the message, or NULL
    RecentArrays *recent;
    GHashTable *allowed; // the set of assets that may be named, or NULL for all
} WireSource;

// A new reference to an asset that is in memory. Call it holding the source's lock.
Asset *wire_find_asset(const WireSource *source, const char *name, Error *error);

typedef LIST(Digest) Digests;

// Adds, once each, whatever is spelled like an asset's name anywhere in the text.
void wire_list_assets(JsonText text, Digests *digests);

// The caller releases the value. The text must lie inside an array or an object.
bool wire_read_value(const WireSource *source, const Field *field, JsonText text, Value *value,
                     Error *error);

// The members of one object. Indices are those of the table.
typedef struct {
    FieldTable table;
    FieldMask set, null;
    Value values[MOST_FIELDS];
} Members;

#define FIELD_TABLE(...)                                                                           \
    {                                                                                              \
        (const Field *const[]){__VA_ARGS__},                                                       \
            sizeof((const Field *const[]){__VA_ARGS__}) / sizeof(Field *)                          \
    }

// Refuses a member that is unknown or repeated, and a required one that is absent or null. `what`
// names the object in those messages. The caller clears the members, even on failure.
bool wire_read_members(const WireSource *source, FieldTable table, const char *what,
                       JsonText object, Members *members, Error *error);
void members_clear(Members *members);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Members, members_clear)

// A name that is not in the table counts as absent.
bool members_has(const Members *members, const char *name);
bool members_has_null(const Members *members, const char *name);
// The value that was given, else the field's default. Borrowed. The name must be in the table.
const Value *members_get(const Members *members, const char *name);

// Says "NAME must be WANTED, not TEXT". Returns false.
bool wire_refuse(const Field *field, const char *wanted, JsonText text, Error *error);

// Says "unknown WHAT TEXT", and suggests the nearest of the names, which end with NULL, or else
// lists them. Returns false.
bool wire_refuse_unknown(const char *what, JsonText text, const char *const *names, Error *error);

// Each node type's field of that name, once. NULL if none has one.
GPtrArray *wire_fields_named(JsonText name, Error *error);

// For wire_read_value: the kinds that have files of their own.
bool wire_read_rotation(const Field *field, JsonText text, double quaternion[4], Error *error);
bool wire_read_matrix(const Field *field, JsonText text, Affine *matrix, Error *error);
Intrinsics *wire_read_intrinsics(const Field *field, JsonText text, Error *error);
Array *wire_read_array(const WireSource *source, const Field *field, JsonText text, Error *error);
Texture *wire_read_texture(const WireSource *source, const Field *field, JsonText text,
                           Error *error);
Asset *wire_read_asset(const WireSource *source, const Field *field, JsonText text, Error *error);
Environment *wire_read_environment(const WireSource *source, const Field *field, JsonText text,
                                   Error *error);
Font *wire_read_font(const WireSource *source, const Field *field, JsonText text, Error *error);
Bundle *wire_read_files(const WireSource *source, const Field *field, JsonText text, Error *error);
Palette *wire_read_palette(const WireSource *source, const Field *field, JsonText text,
                           Error *error);
Tracks *wire_read_tracks(const WireSource *source, const Field *field, JsonText text, Error *error);
GArray *wire_read_number_list(const Field *field, JsonText text, Error *error);
GPtrArray *wire_read_ids(const Field *field, JsonText text, Error *error);
// Exactly `count` numbers, each in the field's range. If the text is not that, it must be `wanted`.
bool wire_read_numbers(const Field *field, const char *wanted, JsonText text, size_t count,
                       double *numbers, Error *error);

// Checked access to a glTF file's JSON.
//
// The first fault is recorded in the file, with its place, and a getter that meets one gives its
// fallback. So code reads straight on, and asks part_ok before it relies on what it has read.
#pragma once

#include "base/json_text.h"
#include "base/list.h"

// The top-level lists that indices point into.
typedef enum {
    TABLE_ACCESSORS,
    TABLE_BUFFERS,
    TABLE_BUFFER_VIEWS,
    TABLE_CAMERAS,
    TABLE_IMAGES,
    TABLE_MATERIALS,
    TABLE_MESHES,
    TABLE_NODES,
    TABLE_SAMPLERS,
    TABLE_SCENES,
    TABLE_SKINS,
    TABLE_TEXTURES,
    TABLE_LIGHTS,
    TABLE_COUNT,
} Table;

typedef struct {
    cJSON *root;
    LIST(const cJSON *) tables[TABLE_COUNT];
    Error *error;
    bool failed;
} GltfJson;

// A value, and the table entry that it lies in. Every member of an absent part is absent.
typedef struct {
    GltfJson *file;
    const cJSON *json; // NULL if absent
    const char *table; // NULL outside the tables
    size_t index;
} Part;

// Clear it whether or not this succeeds. Later faults go to `error` too.
bool gltf_json_parse(GltfJson *file, GBytes *text, Error *error);
// Call it once the file is known to be of version 2, since version 1 has other tables.
bool gltf_json_find_tables(GltfJson *file);
void gltf_json_clear(GltfJson *file);

Part part_root(GltfJson *file);
Part part_at(GltfJson *file, Table table, size_t index);

// Whether the whole file has been free of faults so far.
static inline bool part_ok(Part part) {
    return !part.file->failed;
}

void part_record_fault(Part part, ErrorKind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);
#define part_fail(part, ...) (part_record_fault(part, ERROR_INVALID, __VA_ARGS__), false)

bool part_has(Part part, const char *key);
// Records a fault if the member is absent.
bool part_require(Part part, const char *key);

Part part_object(Part part, const char *key);
Part part_extension(Part part, const char *name);

// Steps through a list, and stops at a fault:
// `for (Part item = part_first(part, key); item.json; item = part_next(item))`.
Part part_first(Part part, const char *key);
Part part_next(Part item);
// The same through an object. A member's key is its `json->string`.
Part part_first_member(Part object);

// The entry of `table` whose index is this member, or this list item.
Part part_follow(Part part, const char *key, Table table);
Part part_resolve(Part item, Table table);

const char *part_string(Part part, const char *key, const char *fallback);
bool part_flag(Part part, const char *key);
double part_number(Part part, const char *key, double fallback);
// A list item's own value.
double part_value(Part item);
// A whole number below 2^40, so that sums, and products with a stride, cannot overflow.
size_t part_size(Part part, const char *key, size_t fallback);
// Corrects a number that is there.
void part_set_size(Part part, const char *key, size_t value);
// Leaves `values` as they are, and gives false, if the member is absent.
bool part_numbers(Part part, const char *key, double *values, size_t count);

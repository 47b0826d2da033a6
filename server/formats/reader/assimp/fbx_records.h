// An FBX file, binary or text, as the tree of records that both spell. It points into the file.
// Every function takes NULL for a record, and then finds nothing.
#pragma once

#include "base/error.h"
#include "base/list.h"

typedef struct {
    const char *start;
    size_t size;
} FbxText;

typedef struct {
    int64_t integer;
    double number;
    FbxText text;    // of a string, or the bytes of an array, which is decoded only when asked for
    char array_type; // a binary array's letter, or 'T' for one in text
    bool is_deflated;
    uint32_t array_count;
} FbxValue;

typedef struct FbxRecord FbxRecord;
struct FbxRecord {
    FbxText name;
    LIST(FbxValue) values;
    LIST(FbxRecord) children;
};

typedef LIST(double) FbxNumbers;

// Fills `root` with the top-level records. Clear it whether or not this succeeds.
bool fbx_records_read(GBytes *file, FbxRecord *root, Error *error);
void fbx_record_clear(FbxRecord *record);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FbxRecord, fbx_record_clear)

bool fbx_text_is(FbxText text, const char *expected);
const FbxRecord *fbx_child(const FbxRecord *record, const char *name);
// All zeros if there is none.
FbxValue fbx_value(const FbxRecord *record, size_t index);

// The number of this index in one of an object's properties.
double fbx_property(const FbxRecord *object, const char *name, size_t index, double fallback);

// The array that a child holds, for the caller to free. It is empty if it is damaged.
FbxNumbers fbx_array(const FbxRecord *record, const char *name);

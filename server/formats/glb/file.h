// A GLB file as it is being written: the lists of its JSON, and its binary chunk.
//
// Once it has grown too large or been cancelled it is `failed`. Calls stay safe, and
// glb_file_finish gives the error.
#pragma once

#include <stdatomic.h>

#include "base/json_writer.h"
#include "base/list.h"
#include "geometry/decompose.h"

// Stands for no entry of a list; as a node's parent, for the scene.
#define GLB_NONE SIZE_MAX

typedef enum {
    GLB_MESHES,
    GLB_MATERIALS,
    GLB_TEXTURES,
    GLB_SAMPLERS,
    GLB_IMAGES,
    GLB_CAMERAS,
    GLB_ANIMATIONS,
    GLB_ACCESSORS,
    GLB_BUFFER_VIEWS,
    GLB_LIGHTS,
    GLB_LIST_COUNT,
} GlbList;

typedef enum {
    GLB_INSTANCING,
    GLB_PUNCTUAL_LIGHTS,
    GLB_EMISSIVE_STRENGTH,
    GLB_UNLIT,
    GLB_TEXTURE_TRANSFORM,
    GLB_CLEARCOAT,
    GLB_SHEEN,
    GLB_TRANSMISSION,
    GLB_EXTENSION_COUNT,
} GlbExtension;

typedef struct {
    size_t start; // of its text
    size_t first_child, last_child, next;
} GlbNode;

typedef struct {
    struct {
        GString *text;
        GHashTable *numbers; // by an entry's text
    } lists[GLB_LIST_COUNT];
    LIST(GlbNode) nodes;
    GlbNode scene;
    GString *node_text; // an open object for each node, so the newest can take further members
    GString *binary;
    bool uses[GLB_EXTENSION_COUNT];
    uint64_t memory_bytes;
    const atomic_bool *cancelled;
    bool failed;
    Error error;
} GlbFile;

GlbFile glb_file_new(uint64_t memory_bytes, const atomic_bool *cancelled);
// NULL on failure. Either way the GlbFile is used up.
GBytes *glb_file_finish(GlbFile *file, Error *error);

// Closes an open object, and gives its number in the list. Equal objects are one entry.
size_t glb_add(GlbFile *file, GlbList list, GString *object);

// `name` may be NULL.
size_t glb_add_node(GlbFile *file, size_t parent, const char *name, const Trs *transform);

// Opens an object's "extensions", and that one in it.
void glb_open_extension(GlbFile *file, GString *object, GlbExtension extension);
void glb_close_extension(GString *object);
// For an object with several: opens one in its open "extensions".
void glb_open_one_extension(GlbFile *file, GString *extensions, GlbExtension extension);

static inline void glb_put_index(GString *out, const char *key, size_t index) {
    json_put_number(out, key, (double)index);
}

typedef enum { GLB_U16 = 5123, GLB_U32 = 5125, GLB_FLOAT = 5126 } GlbNumber;
typedef enum { GLB_PLAIN, GLB_VERTICES = 34962, GLB_INDICES = 34963 } GlbUse;

typedef struct {
    const void *numbers;
    size_t count, width; // of elements, and of the numbers in one
    GlbNumber type;      // a vertex's integers stand for fractions
    GlbUse use;
    size_t stride; // in bytes; 0 if there are no gaps
    bool bounded;  // floats whose least and greatest must be stated
} GlbArray;

// These copy the bytes, and give the number of an accessor and of a buffer view.
size_t glb_add_array(GlbFile *file, const GlbArray *array);
size_t glb_add_bytes(GlbFile *file, GBytes *bytes);

// Geometry on its way to becoming a `mesh`, `lines` or `points` node.
#pragma once

#include <stdint.h>

#include "formats/reader/model.h"

// Each value is the number of vertices in one element.
typedef enum { SHAPE_POINTS = 1, SHAPE_LINES, SHAPE_MESH } ShapeKind;

typedef enum {
    ATTRIBUTE_POSITIONS,
    ATTRIBUTE_NORMALS,
    ATTRIBUTE_COLORS, // sRGB
    ATTRIBUTE_UVS,    // from the image's top left
    ATTRIBUTE_UVS2,
    ATTRIBUTE_OPACITIES,
    ATTRIBUTE_COUNT,
} Attribute;

// Owns its arrays. All but the positions may be NULL.
typedef struct {
    ShapeKind kind;
    size_t vertex_count, index_count;
    float *attributes[ATTRIBUTE_COUNT];
    uint32_t *indices; // whole elements, all below vertex_count
} Shape;

// How many numbers one vertex has of it.
static inline size_t attribute_width(Attribute attribute) {
    return attribute == ATTRIBUTE_OPACITIES                            ? 1
           : attribute == ATTRIBUTE_UVS || attribute == ATTRIBUTE_UVS2 ? 2
                                                                       : 3;
}

void shape_clear(Shape *shape);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Shape, shape_clear)

// Merges the vertices that are the same in every attribute. The shape must have indices.
void shape_weld(Shape *shape);

// Writes an array field whose numbers, of that `type`, become an asset. Takes `data`.
void shape_put_array(Model *model, GString *fields, const char *key, const char *type, void *data,
                     size_t size);

// Adds its node, with the other `fields` given, and leaves the shape empty.
size_t shape_add(Shape *shape, Model *model, size_t parent, const char *name,
                 const GString *fields);

// Gathers OpenFlight's faces into one shape for each look, since a node for each would be slow.
#pragma once

#include "formats/reader/openflight/texture.h"
#include "formats/reader/openflight/vertex.h"
#include "formats/reader/shape.h"

// All that faces must agree in to share a shape. Their colours may differ.
typedef struct {
    ShapeKind kind;
    const MaterialEntry *material; // or NULL
    const FlightTexture *texture;  // or NULL
    double opacity;
    bool is_lit, has_normals, is_two_sided, is_hidden;
} Look;

typedef struct Batch Batch;

// Zeroed, it is empty.
typedef struct {
    LIST(Batch *) list;
    GHashTable *by_look;
} Batches;

Batch *batches_get(Batches *batches, const Look *look);

// Adds one polygon, line or point, whose vertices all have their colour.
void batch_add(Batch *batch, const FlightVertex *corners, size_t count);

// Adds their nodes, and leaves `batches` empty.
void batches_flush(Batches *batches, Flight *flight, size_t parent, const char *name);

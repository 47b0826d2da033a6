// The body of a PLY file, with every value checked and only those kept that a shape can hold.
#pragma once

#include "formats/reader/ply_header.h"
#include "formats/reader/shape.h"

typedef LIST(float) PlyFloats;
typedef LIST(uint32_t) PlyIndices;

// Each list is empty if the file has no such thing.
typedef struct {
    LIST(double) positions;
    PlyFloats attributes[ATTRIBUTE_COUNT]; // the others of each vertex, as a shape has them
    PlyFloats intensities;                 // of points that have no colour
    PlyIndices corners[SHAPE_MESH + 1];    // the vertices of the elements of each kind
    PlyIndices face_sizes;
    PlyFloats corner_attributes[ATTRIBUTE_COUNT]; // of each corner of a face; they win
} PlyBody;

// Reads on from the end of the header. Clear the body whether or not this succeeds.
bool ply_body_read(TextLines *input, const PlyHeader *header, PlyBody *body, Model *model,
                   Error *error);
void ply_body_clear(PlyBody *body);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PlyBody, ply_body_clear)

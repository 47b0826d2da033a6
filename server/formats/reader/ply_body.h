// The body of a PLY file, with every value checked and only those kept that a shape can hold.
#pragma once

#include "formats/reader/model.h"
#include "formats/reader/ply_header.h"

typedef struct {
    GString *declarations; // a header's lines for the two arrays
    LIST(float) vertices;
    LIST(uint32_t) faces; // each is a count, then that many indices; an edge is a face of two
    bool is_unshared;     // each corner has a vertex to itself, to take its face's colour or UV
} PlyBody;

// Reads on from the end of the header. Clear the body whether or not this succeeds.
bool ply_body_read(TextLines *input, const PlyHeader *header, PlyBody *body, Model *model,
                   Error *error);
void ply_body_clear(PlyBody *body);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PlyBody, ply_body_clear)

// The header of a PLY file, which says how the rest is laid out.
#pragma once

#include "base/error.h"
#include "base/list.h"
#include "formats/reader/text.h"

typedef enum { PLY_ASCII, PLY_LITTLE_ENDIAN, PLY_BIG_ENDIAN } PlyFormat;

typedef struct {
    const char *name, *other_name;
    size_t size;
    bool is_signed, is_real;
} PlyType;

typedef struct {
    char *name;
    const PlyType *type;
    const PlyType *length_type; // NULL unless it is a list
} PlyProperty;

typedef struct {
    char *name;
    size_t count;
    LIST(PlyProperty) properties;
} PlyElement;

typedef struct {
    PlyFormat format;
    LIST(PlyElement) elements;
    char *texture; // the last that a "comment TextureFile" names, or NULL
    size_t texture_count;
} PlyHeader;

// Leaves `lines->next` at the start of the body. Clear the header whether or not this succeeds.
bool ply_header_read(TextLines *lines, PlyHeader *header, Error *error);
void ply_header_clear(PlyHeader *header);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PlyHeader, ply_header_clear)

// An outline font, which makes each glyph's mesh once, and sets text in it.
//
// Use it on the main thread only. Any thread may release it.
#pragma once

#include "base/list.h"
#include "geometry/mesh.h"
#include "resource/asset.h"

typedef struct Font {
    Resource resource;
    Asset *file; // NULL in the default font

    struct FT_LibraryRec_ *library; // its own, since FreeType's is for one thread at a time
    struct FT_FaceRec_ *face;
    GHashTable *glyphs;
} Font;

typedef enum { TEXT_LEFT, TEXT_CENTER, TEXT_RIGHT } TextAlign;

// A new reference, or NULL if the file is not an outline font. No file gives the default font.
Font *font_get(Resources *resources, Asset *file, Error *error);

// The characters whose glyph is absent or damaged. They draw as the font's missing-glyph box.
size_t font_count_missing(Font *font, const char *text);

typedef struct {
    const Mesh *mesh; // the font's, as from geometry/extrude.h
    double x, y;
} PlacedGlyph;

typedef struct {
    LIST(PlacedGlyph) glyphs; // those that draw something; the caller frees the list
    size_t vertices, triangles, missing;
} Typeset;

// One em is 1, the first baseline is y = 0, and each line is aligned about x = 0. Lines end at \n,
// \r\n or \r, tabs stop every four spaces, and other control characters are ignored. Accents are
// composed, and pairs kerned by the font's `kern` table; there is no other shaping.
Typeset font_typeset(Font *font, const char *text, TextAlign align, bool extruded);

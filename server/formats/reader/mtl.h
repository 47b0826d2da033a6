// OBJ's material libraries. They are read here because assimp does not tell what a material left
// unsaid, nor `d` from `Tr`, and drops the scale and offset of textures.
#pragma once

#include "formats/reader/source.h"

typedef struct MtlLibrary MtlLibrary;

MtlLibrary *mtl_new(const Source *source, Model *model);
void mtl_free(MtlLibrary *library);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MtlLibrary, mtl_free)

// Reads the files that an `mtllib` statement names. A missing one is a warning.
void mtl_load(MtlLibrary *library, const char *names);

// Writes a material's appearance. An unknown one is a warning.
void mtl_put_fields(MtlLibrary *library, const char *name, bool has_uvs, GString *fields);

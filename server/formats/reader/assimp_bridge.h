// Geometry through assimp. It hangs on some damaged files and misreads others without a word, so
// each format's reader checks the file first, and hands over a tidy copy.
#pragma once

#include <assimp/cimport.h>
#include <assimp/scene.h>

#include "formats/reader/shape.h"

typedef const struct aiScene AssimpScene;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AssimpScene, aiReleaseImport)

// About how much of a read's time has passed once the tidy copy is made. assimp's C interface
// reports no progress.
#define ASSIMP_TIDY_SHARE 0.4

// Reads `data` as the format with this extension. assimp sees no other file.
AssimpScene *assimp_read(const char *data, size_t size, const char *extension, Error *error);
// The same, with a warning for whatever assimp says that it skipped.
AssimpScene *assimp_read_and_warn(GBytes *file, const char *extension, Model *model, Error *error);

// The mesh's faces of one kind, polygons as triangles, with their attributes. A mesh with no faces
// gives all its vertices as points. False if there is nothing of that kind.
bool assimp_get_shape(const struct aiMesh *mesh, ShapeKind kind, Shape *shape);

// Warns if the model lies so far from the origin that assimp's floats have blurred it.
void assimp_check_precision(AssimpScene *scene, Model *model);

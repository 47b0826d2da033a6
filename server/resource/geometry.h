// A mesh that any number of shapes share, with what is derived from it on first use.
#pragma once

#include "geometry/mesh_tree.h"
#include "geometry/packed_mesh.h"
#include "geometry/primitives.h"
#include "resource/array.h"

enum { ARRAY_POSITIONS, ARRAY_INDICES, ARRAY_NORMALS, ARRAY_COLORS, ARRAY_UVS, ARRAY_ROLE_COUNT };

// The arrays must agree in their counts, and the indices be in range.
typedef struct {
    Topology topology;
    const Array *arrays[ARRAY_ROLE_COUNT]; // all but the positions may be NULL
    bool strip;                            // of lines: each joins on to the last
    double crease_degrees;
} GeometrySource;

typedef struct {
    Resource resource;
    Mesh mesh;
    // The mesh's positions count from here, so that floats are enough for surveyed coordinates.
    Vec3 origin;
    Box bounds;      // of the mesh, so also from `origin`
    size_t elements; // those that exist
    double crease_degrees;

    const Array *borrowed[ARRAY_ROLE_COUNT];
    void *owned[ARRAY_ROLE_COUNT];
    pthread_mutex_t tree_lock, packed_lock;
    MeshTree *tree;
    PackedMesh *packed; // between geometry_prepare_packed and geometry_take_packed
} Geometry;

// These return a new reference.
Geometry *geometry_from_arrays(Resources *resources, const GeometrySource *source);
Geometry *geometry_from_primitive(Resources *resources, const Primitive *primitive);

// Of triangles. The first call builds it, which is work for the pool.
const MeshTree *geometry_tree(Geometry *geometry);

// A worker packs a mesh ahead of the render thread, which takes the result and frees it.
void geometry_prepare_packed(Geometry *geometry);
PackedMesh *geometry_take_packed(Geometry *geometry);

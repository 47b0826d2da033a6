// A bounds tree over one mesh's triangles, for rays. Immutable once built.
#pragma once

#include "geometry/mesh.h"
#include "geometry/ray.h"

typedef struct MeshTree MeshTree;

// The mesh must outlive the tree, and have a triangle that exists.
MeshTree *mesh_tree_new(const Mesh *mesh, const Box *bounds);
void mesh_tree_free(MeshTree *tree);
size_t mesh_tree_bytes(const MeshTree *tree);

typedef struct {
    TriangleHit at;
    size_t triangle;
} MeshHit;

// The nearest hit on the mesh as `placement` puts it in the ray's space. A mirror does not swap
// the sides, and a placement that flattens the mesh is fine.
bool mesh_tree_raycast(const MeshTree *tree, const Affine *placement, Ray ray, Sides sides,
                       MeshHit *hit);

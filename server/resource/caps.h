// The solids of meshes, and the caps that planes leave on them: found by content, made once, and
// kept for a while after their last use. But for cap_store_get, it is all safe on any thread.
#pragma once

#include "geometry/cross_section.h"
#include "resource/geometry.h"

// A resource, of which there is one. It holds what was used lately, so that nothing is made again
// for another view, another render, or the next revision.
typedef struct CapStore CapStore;

// A new reference. The store outlasts it by a few seconds. Main thread only.
CapStore *cap_store_get(Resources *resources);

// The solids that some meshes bound between them. Its own mesh is theirs, and is never drawn.
typedef struct {
    Geometry geometry; // with the origin of the first mesh
    Solids solids;
    gsize once;
} Body;

// A new reference. The geometries are of triangles, and their order counts.
Body *body_get(CapStore *store, Geometry *const *members, size_t count);

// Whether a geometry of triangles is nothing but solids. Only the first call is slow.
bool geometry_is_closed(CapStore *store, Geometry *geometry);

typedef struct {
    Geometry geometry; // with an area of 1, or no elements
    Affine frame;      // takes that to the body's space
    bool is_partial;   // some solid was too tangled to fill
    gsize once;
} CapMesh;

typedef struct {
    const Body *body;
    uint32_t member; // whose solids are cut
    // That member's mesh, for a cap with its colours and UVs; NULL for a plain one.
    const Mesh *looks;
    HalfSpace half; // in the body's space
} CapOrder;

// A new reference.
CapMesh *cap_mesh_get(CapStore *store, const CapOrder *order);

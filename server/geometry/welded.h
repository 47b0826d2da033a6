// A mesh's triangles joined wherever their corners meet, with its seams on record. A corner's
// number is three times its triangle's, plus 0, 1 or 2.
#pragma once

#include "base/list.h"
#include "geometry/fans.h"
#include "geometry/mesh_tree.h"

typedef struct {
    const Mesh *source;
    // Its vertices are the points, stretched and then fitted into a unit cube. Its `faces` are the
    // source's triangles; those that do not exist, or have two corners at one point, are left out.
    Mesh mesh;
    double unit; // the side of that cube, before fitting
    MeshTree *tree;

    Fans fans; // the corners at each point
    // For each corner a number, which it shares with those that have the same:
    uint32_t *looks;  // point, UVs, vertex colour and opacity
    uint32_t *wedges; // look, face colour and group
    size_t look_count;
    LIST(uint32_t) wedge_corners; // one of each wedge
} Welded;

// The source must outlive it. `groups` has a number for each face, or is NULL.
Welded *welded_new(const Mesh *source, const uint32_t *groups, Vec3 stretch);
void welded_free(Welded *welded);

// The source's vertex at a corner.
static inline uint32_t welded_vertex(const Welded *welded, size_t corner) {
    return mesh_vertex(welded->source, welded->mesh.faces[corner / 3], corner % 3);
}

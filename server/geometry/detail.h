// Coarser forms of a mesh, from which each view takes what its pixels need.
//
// The mesh is cut into clusters. Neighbouring clusters form a group, which is simplified with its
// border held still and cut into new clusters, and so on until one is left. So a group's clusters
// and those made from them can stand in for each other, whatever is drawn beside them.
#pragma once

#include "base/list.h"
#include "base/pool.h"
#include "geometry/packed_mesh.h"

#define DETAIL_NONE UINT32_MAX

// How far the picture of some elements may stray, in the mesh's units. For points it is their
// spacing.
typedef struct {
    double plain, textured;
} Stray;

// A run of the indices of one of a detail's pages; or of the original's, with a page of
// DETAIL_NONE.
typedef struct {
    uint32_t page, first_index, index_count;
} Piece;

typedef struct {
    Piece piece;
    uint32_t source; // the group that it was made from, or DETAIL_NONE
    bool is_first;   // of those made from that group
    Box bounds;
} Cluster;

// Its stray and bounds are never less than those of its clusters' sources.
typedef struct {
    uint32_t first_cluster, cluster_count;
    Stray stray; // of the clusters that were made from it
    Box bounds;
} ClusterGroup;

typedef struct {
    LIST(Cluster) clusters;
    LIST(ClusterGroup) groups; // nothing was made from the last
    Vec3 center;               // of a sphere that holds it all
    double radius;
    // The clusters' elements. The device takes each page when it is first drawn, and leaves NULL.
    LIST(PackedMesh *) pages;
    size_t page_bytes; // of them all, wherever they are
} Detail;

// Whether a mesh of that many elements is worth the work.
bool detail_pays(Topology topology, size_t elements);

typedef struct {
    Topology topology;
    VertexFormat format;
    Pool *pool;
    Lane lane;
    bool (*is_wanted)(const void *data); // asked now and then, from any thread
    const void *data;
} DetailOrder;

// Takes over `original`. NULL if it ceased to be wanted.
Detail *detail_new(PackedMesh *original, const DetailOrder *order);
void detail_free(Detail *detail);
// With its pages.
size_t detail_bytes(const Detail *detail);

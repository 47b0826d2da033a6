// A mesh that any number of shapes share, with what is derived from it on first use.
#pragma once

#include "geometry/detail.h"
#include "geometry/measure.h"
#include "geometry/mesh_tree.h"
#include "geometry/packed_mesh.h"
#include "geometry/primitives.h"
#include "resource/array.h"
#include "resource/font.h"

enum {
    ARRAY_POSITIONS,
    ARRAY_INDICES,
    ARRAY_NORMALS,
    ARRAY_COLORS,
    ARRAY_OPACITIES,
    ARRAY_UVS,
    ARRAY_UVS2,
    ARRAY_FACE_SIZES, // of polygons: integers from 3 up, which sum to the count of corners
    ARRAY_FACE_COLORS,
    ARRAY_ROLE_COUNT,
};

// The arrays must agree in their counts, and the indices be in range.
typedef struct {
    Topology topology;
    const Array *arrays[ARRAY_ROLE_COUNT]; // all but the positions may be NULL
    bool strip;                            // of lines: each joins on to the last
    double crease_degrees;
} GeometrySource;

// The triangles that exist, in the order of their groups in the last array that parts were cut by.
typedef struct {
    Digest digest;
    NumberType type;
    uint32_t *triangles;
} Grouping;

typedef enum { CLOSURE_UNKNOWN, CLOSURE_CLOSED, CLOSURE_OPEN } Closure;

typedef struct Geometry {
    Resource resource;
    Mesh mesh;
    // The mesh's positions count from here, so that floats are enough for surveyed coordinates.
    Vec3 origin;
    Box bounds;      // of the mesh, so also from `origin`
    size_t elements; // those that exist
    double crease_degrees;
    struct Geometry *whole; // the original that a part or a style comes from; else itself
    uint64_t order;         // from its content alone, so that the order of drawing has no history

    const void *made_from; // the geometry or font, if any, that it keeps alive
    const Array *borrowed[ARRAY_ROLE_COUNT];
    void *owned[ARRAY_ROLE_COUNT]; // the mesh's `faces` stand in for the face sizes
    bool built;                    // a primitive or text, whose flat sides are not the user's faces
    uint32_t *in_whole;            // of a part: the whole's number for each triangle
    Grouping grouping;             // main thread only

    pthread_mutex_t tree_lock, packed_lock;
    MeshTree *tree;
    PackedMesh *packed; // between geometry_prepare_packed and geometry_take_packed
    atomic_bool packed_was_taken;
    gsize edges_once, measures_once, shading_once, solid_once;
    bool is_solid;
    uint8_t *edges;
    Measures measures;
    ShadedMesh shading; // kept for its parts to share
    int64_t posed_at;   // on the monotonic clock, if it is a pose of another
    atomic_bool detail_is_ordered;
    struct Commission *commission; // while that order waits for a thread
    Detail *_Atomic detail;        // NULL until it is built
    GSList *lost_details;          // other threads may still be reading them
    _Atomic Closure closure;       // for caps.h
} Geometry;

// These return a new reference.
Geometry *geometry_from_arrays(Resources *resources, const GeometrySource *source);
Geometry *geometry_from_primitive(Resources *resources, const Primitive *primitive);

// These return a new reference, or NULL if there would be nothing to draw.

typedef enum { TEXT_FLAT, TEXT_EXTRUDED, TEXT_ON_PLATE } TextBody;

// Set as by `font_typeset`, in the default font if `font` is NULL. It lies in z = 0 facing +Z, or
// is extruded from z = -0.5 to 0.5. A plate is just behind z = 0, and has dark vertex colours. A
// texture stands upright across its bounds.
Geometry *geometry_from_text(Resources *resources, Font *font, const char *text, TextAlign align,
                             TextBody body);

// A part or a style has its source's origin, vertex arrays and face numbers, so its `vertex_count`
// includes vertices that it neither uses nor packs.

// The faces whose number in `groups` is `group`. One pass serves all the parts of one array.
Geometry *geometry_part(Resources *resources, Geometry *whole, const Array *groups, uint32_t group);
// Each real edge once as a line, or each end of one once as a point, without normals. Asked for
// the topology that it has, a geometry gives itself.
Geometry *geometry_restyled(Resources *resources, Geometry *source, Topology topology);

// The rest are safe on any thread. The first call does the work, which is best left to the pool.

const MeshTree *geometry_tree(Geometry *geometry);

// For each triangle, bit i is set if the edge from corner i to the next is real: not a diagonal of
// a polygon, nor within a flat side of a primitive or text. NULL for lines and points.
const uint8_t *geometry_edges(Geometry *geometry);

// In the mesh's own space.
Measures geometry_measures(Geometry *geometry);

// Whether it is closed and faces outward, so that from outside no back face can show. A very large
// mesh is taken not to be, since finding out would hold up its first picture.
bool geometry_is_solid(Geometry *geometry);

// Has its `detail` built in the background, if that would pay and has not been asked for yet.
void geometry_order_detail(Geometry *geometry, Pool *pool);
// For when the device has lost pages of its detail. The next order builds another.
void geometry_forget_detail(Geometry *geometry);

// Packs it anew each time. The caller frees the result.
PackedMesh *geometry_pack(const Geometry *geometry);

// A worker packs a mesh ahead of the render thread, which takes the result and frees it. Once
// one has been taken, no other is prepared.
void geometry_prepare_packed(Geometry *geometry);
PackedMesh *geometry_take_packed(Geometry *geometry);

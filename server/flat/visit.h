// The one visitor. Drawing, picking, bounds, statistics and traversal are each a Visitor, run by
// one of two walks: of paths in the order of the graph, or of what a snapshot draws, in space.
// docs/architecture.md has an example.
#pragma once

#include "flat/section.h"
#include "flat/snapshot.h"

typedef enum {
    VISIT_CONTINUE,
    VISIT_PRUNE, // skip what is below or inside this one
    VISIT_STOP,
} Verdict;

// One drawn instance of one part of a shape. Borrowed for the call.
typedef struct {
    const Item *item;
    Affine world; // takes the mesh's positions to world space
    Box bounds;
    float color[4];       // the item's, times its entries'
    Trail trail;          // the entries that it is drawn for
    const Affine *frames; // to world space: [0] is the identity, and [n] is from the nth entry
    Cut cut;              // from visit_shown
} Placed;

struct Record;

// Any callback may be NULL.
typedef struct {
    void *data;

    // For visit_paths. `leave` follows each `enter`, pruned or not, in a depth-first walk.
    Verdict (*enter)(void *data, const struct Record *record, size_t depth);
    Verdict (*leave)(void *data, const struct Record *record, size_t depth);

    // For visit_drawn. `bounds` is asked of ever smaller boxes, with the item once they hold only
    // its instances. What it leaves in `notes`, which starts as 0, is handed to those inside.
    Verdict (*bounds)(void *data, const Box *box, const Item *item, unsigned *notes);
    Verdict (*shape)(void *data, const Placed *placed);
    // The camera's pose, which chooses levels of detail and turns billboards. With NULL, a `lod`
    // shows its first child and nothing turns.
    const Affine *eye;
    Vec3 along;    // unless it is zero, boxes come in order along this direction
    unsigned only; // unless it is 0, the Traits of the items that are wanted
} Visitor;

// Safe on any thread. `volume` may be NULL. Returns false if the visitor stopped it.
bool visit_drawn(const Volume *volume, const Visitor *visitor);

typedef struct {
    void *data;
    // Whether a difference within that volume would matter.
    bool (*matters)(void *data, const Volume *volume);
    // What is below it may be in one tree only.
    void (*differs)(void *data, const Volume *volume);
    size_t effort; // after so many steps, the branches that are left differ as wholes
} TreeDiff;

// Reports every item of either tree that has no like in the other, at a cost that follows their
// difference. Either may be NULL. Safe on any thread.
void visit_differences(const Volume *first, const Volume *second, TreeDiff *diff);

// A drawn instance, kept beyond the call. It borrows from the snapshot.
typedef struct {
    const Item *item;
    Trail trail;
} Identity;

typedef LIST(Identity) Identities;

// For a GHashTable of them. The parts of one instance are equal.
guint identity_hash(const void *identity);
gboolean identity_equal(const void *first, const void *second);

// Tells one instance from another in a way that has no history. A shape's parts share it.
uint64_t placed_hash(const Item *item, const Trail *trail);

typedef struct {
    const struct Record *record;
    size_t depth;
} PathStep;

// Where a walk of paths stands. Set `at.record` and `breadth_first`, and leave the rest zero.
typedef struct {
    PathStep at;
    bool breadth_first;
    bool leaving;
    LIST(PathStep) waiting; // the first of each family that is yet to come
    size_t served;
} PathWalk;

// Main thread only. Returns false if the visitor stopped it; calling it again then repeats that
// call and goes on, provided that no path has come or gone.
bool visit_paths(PathWalk *walk, const Visitor *visitor);
void path_walk_clear(PathWalk *walk);

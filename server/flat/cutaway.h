// A snapshot that section planes cut open, and the walk of what is left of it.
//
// A cap is made when a walk first reaches it, on that walk's thread, and lasts as long as the
// snapshot. It comes as a further item with its shape's path, so that drawing and picking treat it
// as they do any face.
#pragma once

#include "flat/visit.h"
#include "resource/caps.h"

// The item of a Placed whose cut has `cap` is the start of one of these.
typedef struct {
    Item item;
    const Item *shape;
    Affine to_shape; // from the cap's mesh to the shape's
    CapMesh *mesh;
} Cap;

// A new snapshot like that one, but cut.
Snapshot *snapshot_with_section(const Snapshot *snapshot, const Section *section, CapStore *store);
// NULL if it is not cut.
const Section *snapshot_section(const Snapshot *snapshot);

// For snapshot.c. A new reference to the same cut through `root`. Both accept NULL.
struct Cutaway *cutaway_for_root(struct Cutaway *cutaway, const Volume *root);
void cutaway_release(struct Cutaway *cutaway);

// As visit_drawn, but it passes over what is cut away, gives each instance its Cut, and adds the
// caps. Of its notes, the visitor has the low 16 bits.
bool visit_shown(const Snapshot *snapshot, const Visitor *visitor);

// The faces of an instance that are not drawn.
static inline Cull placed_cull(const Placed *placed) {
    return placed->cut.is_open && placed->item->cull == CULL_BACK ? CULL_NONE : placed->item->cull;
}

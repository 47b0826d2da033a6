// Solids whose surface is split over several items: the parts of a shape with face_materials, or
// sibling meshes with one transform, as CAD exporters write a solid's faces. Safe on any thread.
#pragma once

#include "flat/visit.h"
#include "resource/caps.h"

// Whether planes leave caps on its solids, if it has any.
bool item_takes_caps(const Item *item);
// Whether its solids are those of its own mesh, and owe nothing to other items.
bool item_stands_alone(CapStore *store, const Item *item);

// The solids of a family that belong to one of its items.
typedef struct {
    // That item, with the body for its geometry and the family's bounds, for visit_drawn to unfold.
    // It holds no references.
    Item stand_in;
    const Item *shape;
    Body *body;
    uint32_t member;
} Share;

typedef LIST(Share) Shares;

// Of the families that a plane with caps may cross. They borrow from the tree.
Shares families_find(CapStore *store, const Volume *root, const Section *section);
void shares_free(Shares *shares);

// Holds the families' caps that may differ between two trees; mostly it is empty. It examines no
// mesh, so it suits the main thread.
Box families_disturbed(const Volume *before, const Volume *after, const Section *section);

// A copy that borrows all that the item holds, and is never freed by a release.
Item item_borrow(const Item *item, Geometry *geometry);

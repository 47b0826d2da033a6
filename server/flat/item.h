// What a path to a shape draws.
#pragma once

#include "flat/record.h"
#include "geometry/deform.h"

// What takes a shape's mesh to its node's frame.
Affine shape_placement(const FieldSet *fields, const Shape *shape);

// The first of its parts, with one reference; NULL if it draws nothing. `inside` is its state,
// and `joints` are from joints_locate.
Item *item_from_record(const Record *record, State *inside, const JointPoses *joints);

// With all their parts. Either may be NULL.
bool item_equal(const Item *a, const Item *b);

// A new reference to one part, drawn only at the trail's entries; NULL if that is nowhere.
Item *item_narrow(const Item *item, const Trail *trail);
// The same, for any change to its entries.
Item *item_adjust(const Item *item, AdjustEntries adjust, const void *data);

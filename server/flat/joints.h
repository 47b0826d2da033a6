// Finds where a shape's joints stand, as one path to the shape sees them.
//
// Of a joint's places, the one that branches off nearest to the shape counts, so each instance of
// a character follows its own skeleton. Only the transforms between the two are multiplied. Moving
// both therefore changes no digit, and the instances of one pose share one geometry.
#pragma once

#include "flat/record.h"
#include "geometry/deform.h"

// Each joint's frame within the shape's own; one that has no ancestor in common with it is left
// out. The Flat must have been walked. `looked_outside` says whether nodes that have no records,
// being outside the Flat's top or an inline's content, had a part in it. The caller frees the list.
JointPoses joints_locate(const Record *shape, bool *looked_outside);

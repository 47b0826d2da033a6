// A scene unfolded into one record for each path, kept true at a cost that follows the change.
//
// A change re-walks the records of its node, and goes on to later siblings and upward only while
// the state that leaves differs from the stored one. Main thread only.
#pragma once

#include "flat/record.h"
#include "scene/node_ref.h"

typedef struct Flat Flat;

// The scene must outlive it, and have no changes pending.
Flat *flat_new(Scene *scene);
void flat_free(Flat *flat);

// Catches up with the scene's changes, and forgets them. Returns how many records it visited.
size_t flat_update(Flat *flat);

// Borrowed until the next update.
const Snapshot *flat_snapshot(Flat *flat);

const Scene *flat_scene(const Flat *flat);

typedef LIST(const Record *) Records;

// Adds the record of a path, or those of all instances of an id: none if the node is detached.
bool flat_find(const Flat *flat, const NodeRef *ref, Records *found, Error *error);

// One instance of the node, chosen by ids alone; NULL if it is detached.
const Record *flat_first(const Flat *flat, const Node *node);

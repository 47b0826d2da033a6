// Changes the tree of a snapshot without changing the snapshot: a branch that is shared is copied
// first. An item's place follows from its centre alone, so the tree never needs rebalancing.
#pragma once

#include "flat/snapshot.h"

// The tree takes a reference to the item.
void bounds_tree_insert(Volume **root, Item *item);
// The same, with neighbours one after another, so that the branches above them stay in the cache.
void bounds_tree_insert_all(Volume **root, Item *const *items, size_t count);
// The item must be in the tree, and the caller must hold it too.
void bounds_tree_remove(Volume **root, const Item *item);

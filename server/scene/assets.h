// The assets that a node's fields name, and so that must be kept wherever the fields are.
#pragma once

#include "scene/op.h"

// In the order first named. It borrows them. Zeroed, it is empty.
typedef struct {
    LIST(Asset *) all;
    GHashTable *seen;
} AssetSet;

// These only read, so any thread may call them on fields that are held.
void asset_set_add_fields(AssetSet *set, const FieldSet *fields);
void asset_set_add_ops(AssetSet *set, const OpList *ops);

void asset_set_clear(AssetSet *set);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AssetSet, asset_set_clear)

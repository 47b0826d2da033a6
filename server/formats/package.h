// The lossless `diorama` format: ops, and the assets that they name. docs/storage.md describes it.
#pragma once

#include <stdatomic.h>

#include "formats/import.h"
#include "scene/op.h"

#define PACKAGE_FORMAT "diorama"

// The ops are from scene/describe.h. `up` is 'y' or 'z'. Safe on any thread. NULL on failure,
// as when `cancelled` is set meanwhile.
GBytes *package_write(const OpList *ops, char up, const atomic_bool *cancelled, Error *error);

// The result's ops have the ids that they had in their scene. Safe on any thread.
bool package_read(GBytes *file, ImportResult *result, Error *error);

// Writes them into an open list as those of any model are: as GROUP/1, GROUP/2... below the group.
// Main thread only, once the result's assets are `held`.
bool package_write_part(GString *out, ImportResult *result, Resources *resources, const char *group,
                        Error *error);

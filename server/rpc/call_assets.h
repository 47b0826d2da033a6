// The assets that a call may name, and how it gets those that are only in the store. It looks for
// them only once one is not found, so a call whose assets are at hand pays nothing.
#pragma once

#include "rpc/grants.h"
#include "wire/read.h"

typedef struct Call Call;

// Zeroed, it has looked for none.
typedef struct {
    GHashTable *found; // the set of them
    Digests from_history;
    Grant *grant; // that it has looked with
    bool has_searched_scene;
} CallAssets;

// The set of assets that it may name, or NULL for all.
GHashTable *call_allowed_assets(Call *call);

// If the call now fails for want of an asset, it looks for those that these ops name, and not those
// of its parameters. They are from the scene's own history, so any token for the scene covers them.
void call_assets_expect(Call *call, JsonText ops);

// After such a failure. True if it is reading the store, and will call `done` with the call. If it
// has found more in another way, it sets the call's `starts_afresh`.
bool call_assets_seek(Call *call, Continuation done);

void call_assets_clear(CallAssets *assets);

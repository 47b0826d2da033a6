// The way in which a call makes a revision.
#pragma once

#include "rpc/method.h"

// Applies the ops to the call's document as the caller's, and fills in the head's actor and name.
// If it fails for want of something that can be loaded, the call loads that and starts afresh.
bool call_commit(Call *call, const WireOps *ops, Head head, GString *ids, Error *error);

// For a call that goes on after work on the pool: makes the checks again, and finds the scene that
// had `epoch`. `work` is for the message.
bool call_resume(Call *call, const Epoch *epoch, const char *work, Error *error);

// Commits ops that the server wrote. `allowed` is as in WireSource.
bool call_commit_written(Call *call, const GString *ops, GHashTable *allowed, const char *label,
                         Error *error);

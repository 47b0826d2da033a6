// Retry keys: a request that repeats one gets the first reply, and is not applied again.
#pragma once

#include "rpc/method.h"

// Whether the call has a key that may have been used.
bool retry_may_be_known(const Call *call);
// Then this writes the first reply, or defers the call to look for it.
bool retry_recall(Call *call, Error *error);

// Keeps the result of a call that has just made a revision, if it has a key.
void retry_remember(const Call *call);

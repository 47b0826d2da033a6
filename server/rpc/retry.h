// Retry keys: a request that repeats one gets the first reply, and is not applied again.
#pragma once

#include "rpc/method.h"

// True if it has seen to the call, by writing that reply or by deferring the call to look for it.
bool retry_recall(Call *call);

// Whether retry_recall would have something to look for.
bool retry_may_be_known(const Call *call);

// Keeps the result of a call that has just made a revision, if it has a key.
void retry_remember(const Call *call);

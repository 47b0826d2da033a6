// The checks that every method shares. For call.c and commit.c.
#pragma once

#include "rpc/method.h"

// Before anything is done for the call: its role, parameters and scope.
bool checks_admit(Call *call, Error *error);

typedef enum {
    CHECKS_FAILED,
    CHECKS_PASSED,
    CHECKS_HANDLED, // the call has its result, or is deferred
} Checked;

// Just before `run`: finds and loads its scene, and sees to its key and `if_rev`.
Checked checks_prepare(Call *call, Error *error);

// What may have changed since then. If its key has been used meanwhile, the call will start afresh.
bool checks_repeat(Call *call, Error *error);

// Sorts things into compact bunches of nearly equal size.
#pragma once

#include "base/list.h"

typedef struct {
    float at[3];
    uint32_t index;
} Member;

// Where each bunch starts, and then where the last one ends.
typedef LIST(size_t) Bunches;

// Reorders the members into the fewest runs of at most `most`. The caller frees the list.
Bunches bunches_form(Member *members, size_t count, size_t most);

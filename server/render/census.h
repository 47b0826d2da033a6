// Counts the context's objects by asking the driver, so that it also finds those that have been
// lost track of. Call on the thread that has the context.
#pragma once

#include <epoxy/gl.h>

#include "base/list.h"
#include "render/health.h"

// The names of one kind.
typedef struct {
    LIST(GLuint) live;
    GLuint highest; // that is known to have been given out
} Roll;

// Zeroed is that of a new context.
typedef struct {
    Roll rolls[OBJECT_KIND_COUNT];
    int64_t next_due; // on the monotonic clock
} Census;

// Counts afresh, unless it did within the last second, or longer if there are thousands.
void census_update(Census *census);
void census_clear(Census *census);

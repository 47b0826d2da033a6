// Each flag has a variable that stands in for it: --log-format has DIORAMA_LOG_FORMAT.
#pragma once

#include <glib.h>

#include "base/error.h"

// The caller frees it.
char *variable_of(const char *flag);

// Fills the entries that the command line leaves out. `rivals` may be NULL; each is the names of
// flags that exclude each other, with spaces between, and it ends with NULL. A variable that is not
// used is unset, so call this before any thread starts.
bool variables_apply(const GOptionEntry *entries, const char *const *rivals, char **argv,
                     Error *error);

// Adds the variables behind the flags that the message names, if need be without their dashes.
void variables_blame(Error *error, bool needs_dashes);

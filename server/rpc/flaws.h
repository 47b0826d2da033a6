// Text that is JSON but cannot be held, such as \u0000, fails only the request that has it.
#pragma once

#include "base/json_text.h"

// For a request of a message that json_check found ERROR_INVALID. The error names the parameter at
// fault, or in an edit the op and its key or field.
bool flaws_check(JsonText request, Error *error);

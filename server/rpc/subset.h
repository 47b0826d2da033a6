// The settings by which a view shows something other than its scene: root, only and overrides.
#pragma once

#include "rpc/method.h"
#include "stream/view_settings.h"

extern const Field PARAM_ROOT, PARAM_ONLY, PARAM_OVERRIDES;

// Changes those that the call names. On failure some may be changed.
bool subset_read(Call *call, ViewSettings *settings, Error *error);

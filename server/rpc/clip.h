// The view setting `clip`.
#pragma once

#include "rpc/subset.h"

extern const Field PARAM_CLIP;

// Changes the settings' planes if the call names them.
bool clip_read(const Call *call, ViewSettings *settings, Error *error);

// The view settings that add to the picture: selection, hover and grid.
#pragma once

#include "rpc/method.h"
#include "stream/view_settings.h"

extern const Field PARAM_SELECTION, PARAM_HOVER, PARAM_GRID;

// Changes those that the call names.
bool overlay_settings_read(const Call *call, ViewSettings *settings, Error *error);

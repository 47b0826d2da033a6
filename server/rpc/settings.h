// The parameters that views and renders share.
#pragma once

#include "rpc/camera_setting.h"
#include "rpc/clip.h"
#include "rpc/overlay_settings.h"
#include "rpc/subset.h"

extern const Field PARAM_WIDTH, PARAM_HEIGHT, PARAM_BACKGROUND;
#define SETTINGS_PARAMS                                                                            \
    &PARAM_WIDTH, &PARAM_HEIGHT, &PARAM_CAMERA, &PARAM_BACKGROUND, &PARAM_ROOT, &PARAM_ONLY,       \
        &PARAM_OVERRIDES, &PARAM_CLIP, &PARAM_SELECTION, &PARAM_HOVER, &PARAM_GRID

ViewSettings settings_default(const Document *document);

// Changes the settings that the call names; null restores a default. On failure some may be
// changed.
bool settings_read(Call *call, bool is_view, ViewSettings *settings, Error *error);

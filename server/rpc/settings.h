// The parameters that views and renders share.
#pragma once

#include "rpc/subset.h"

extern const Field PARAM_WIDTH, PARAM_HEIGHT, PARAM_CAMERA, PARAM_BACKGROUND;
#define SETTINGS_PARAMS                                                                            \
    &PARAM_WIDTH, &PARAM_HEIGHT, &PARAM_CAMERA, &PARAM_BACKGROUND, &PARAM_ROOT, &PARAM_ONLY,       \
        &PARAM_OVERRIDES

ViewSettings settings_default(const Document *document);

// Changes the settings that the call names; null restores a default. On failure some may be
// changed.
bool settings_read(Call *call, bool is_view, ViewSettings *settings, Error *error);

// Just the camera, which is NULL if it is not given. The caller releases it, even on failure.
bool settings_read_camera(const Call *call, CameraChoice **camera, Error *error);

void settings_write_shot(GString *out, const char *key, const Shot *shot);

#pragma once

#include "scene/node_type.h"

enum {
    LIGHT_KIND = NODE_OWN,
    LIGHT_COLOR,
    LIGHT_INTENSITY,
    LIGHT_RANGE,
    LIGHT_DECAY,
    LIGHT_INNER_ANGLE,
    LIGHT_OUTER_ANGLE,
    LIGHT_ON,
    LIGHT_GLOBAL,
    LIGHT_SHADOWS,
    LIGHT_SOFTNESS,
};

// Whether a light that stands in that state shines on the whole scene.
bool light_is_global(const FieldSet *fields, const State *state);

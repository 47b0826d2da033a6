#pragma once

#include "scene/node_type.h"

enum {
    ROOT_BACKGROUND = NODE_OWN,
    ROOT_AMBIENT_LIGHT,
    ROOT_EXPOSURE,
    ROOT_CAMERA,
    ROOT_UP,
    ROOT_METERS_PER_UNIT,
    ROOT_AMBIENT_OCCLUSION,
};

enum { UP_Y, UP_Z };

#define DEFAULT_BACKGROUND                                                                         \
    { 40 / 255.0, 44 / 255.0, 52 / 255.0 }

#pragma once

#include "scene/node_type.h"

enum {
    ROOT_BACKGROUND = NODE_OWN,
    ROOT_AMBIENT_LIGHT,
    ROOT_ENVIRONMENT,
    ROOT_ENVIRONMENT_INTENSITY,
    ROOT_ENVIRONMENT_ROTATION,
    ROOT_ENVIRONMENT_VISIBLE,
    ROOT_ENVIRONMENT_BLUR,
    ROOT_EXPOSURE,
    ROOT_CAMERA,
    ROOT_UP,
    ROOT_METERS_PER_UNIT,
    ROOT_AMBIENT_OCCLUSION,
};

enum { UP_Y, UP_Z };

// Whether the studio lights a scene whose root has these fields.
bool root_has_studio(const FieldSet *root, bool has_lights);
// It borrows from the fields.
Surroundings root_surroundings(const FieldSet *root);

#define DEFAULT_BACKGROUND                                                                         \
    { 40 / 255.0, 44 / 255.0, 52 / 255.0 }

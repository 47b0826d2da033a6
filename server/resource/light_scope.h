// The lights that joined the state where they stand, latest first. Equal lists are one object.
#pragma once

#include "resource/resource.h"

typedef struct LightScope {
    Resource resource;
    const struct LightScope *outer;
    const void *light; // stands for one path to a light node; never dereferenced
} LightScope;

// A new reference to `outer`, which may be NULL, with one more light.
LightScope *light_scope_get(Resources *resources, const LightScope *outer, const void *light);

// The surroundings that light a scene from all sides.
#pragma once

#include "image/panorama.h"
#include "resource/asset.h"

typedef enum { ENVIRONMENT_NONE, ENVIRONMENT_STUDIO, ENVIRONMENT_IMAGE } EnvironmentKind;

typedef struct {
    Resource resource;
    EnvironmentKind kind;
    Asset *image; // NULL for the other kinds
    pthread_mutex_t lock;
    Panorama *_Atomic prepared; // until it is on the device
    atomic_bool is_on_device;
} Environment;

// These return a new reference. An image that is damaged, or that there is no room for, gives NULL.
Environment *environment_built_in(Resources *resources, EnvironmentKind kind);
Environment *environment_of_image(Resources *resources, Asset *image, Error *error);

// A worker filters an image ahead of the render thread, with the idle threads of its lane. That
// leaves `prepared` NULL if there is no memory. The render thread copies it, and then says so.
void environment_prepare(Environment *environment, Pool *pool, Lane lane);
void environment_mark_on_device(Environment *environment);

// How a scene uses its environment.
typedef struct {
    Environment *environment; // NULL unless it is an image
    double intensity;
    double rotation; // about the up axis, in degrees
    bool visible;    // the image is the background
    double blur;     // of that background, as a roughness
} Surroundings;

bool surroundings_equal(const Surroundings *a, const Surroundings *b);

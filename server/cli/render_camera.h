// The cameras of `diorama render` that depend on what is in the model.
#pragma once

#include "cli/render_flags.h"
#include "draw/camera.h"

#define RENDER_SCENE "model"

// Each named node's name by its id. The caller owns it. NULL on failure.
GHashTable *model_names(Local *local, Error *error);

// Turns --camera into an id, and gives a --position without a --target the model's centre.
bool camera_complete(Local *local, GHashTable *settings, Error *error);

// The camera of every frame.
typedef struct {
    bool is_planned; // otherwise each frame takes the camera of the settings
    Viewpoint start;
    Vec3 axis;
    double step; // in degrees; 0 if it stands still
} Orbit;

// It starts from the camera that `settings` give, an object of scene.render's parameters. One that
// frames the model comes as near as every frame allows, and does not follow an animation.
bool orbit_plan(Orbit *orbit, Local *local, const RenderFlags *flags, JsonText settings,
                JsonText root, Error *error);
void orbit_put_camera(const Orbit *orbit, int frame, GString *params);

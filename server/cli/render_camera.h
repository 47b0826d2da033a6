// The cameras of `diorama render` that depend on what is in the model.
#pragma once

#include "cli/render_flags.h"
#include "draw/camera.h"

#define RENDER_SCENE "model"

// Each named node's name by its id. The caller owns it. NULL on failure.
GHashTable *model_names(Local *local, Error *error);

// Turns --camera into an id, and gives a --position without a --target the model's centre.
bool camera_complete(Local *local, GHashTable *settings, Error *error);

typedef struct {
    Viewpoint start;
    Vec3 axis;
    int frames;
} Turntable;

// It starts from the camera that `settings` give, an object of scene.render's parameters. If that
// frames the model, it stands back far enough for every frame.
bool turntable_plan(Turntable *turntable, Local *local, JsonText settings, JsonText root,
                    Error *error);
void turntable_put_camera(const Turntable *turntable, int frame, GString *params);

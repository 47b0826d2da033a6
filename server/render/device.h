// A headless OpenGL 4.5 context: on the first GPU that works, else on a CPU rasteriser.
#pragma once

#include <epoxy/egl.h>

#include "base/error.h"

typedef struct {
    EGLDisplay display;
    EGLContext context;
    char name[128];
    bool software;
} Device;

// The context becomes current on this thread, which must also be the one to close it.
bool device_open(Device *device, Error *error);
void device_close(Device *device);

// Reports, and forgets, whatever has gone wrong in OpenGL. `action` follows "cannot".
bool device_check(const char *action, Error *error);

// A headless OpenGL 4.5 context: on the first GPU that works, else on a CPU rasteriser.
#pragma once

#include <epoxy/egl.h>

#include "render/device_list.h"

typedef struct {
    DeviceInfo info;
    EGLDisplay display;
    EGLContext context;
} Device;

// The context becomes current on this thread, which must also make the other calls.
bool device_open(Device *device, const DeviceWish *wish, Error *error);
void device_close(Device *device);

// Reports, and forgets, whatever has gone wrong in OpenGL. `action` follows "cannot". A lost
// context is ERROR_DEVICE_LOST, and a want of memory ERROR_DEVICE_FULL.
bool device_check(const char *action, Error *error);

// Whether it has been reset since the last call, or is being reset now.
bool device_was_reset(const Device *device);

// Makes a new context current. The old one lives on, with the memory that it has mapped, until it
// is discarded. On failure the old one is still current.
bool device_renew(Device *device, Error *error);
void device_discard(const Device *device, EGLContext old);

static inline bool fail_for_reset(Error *error) {
    return fail(error, ERROR_DEVICE_LOST, "the device was reset");
}

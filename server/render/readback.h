// Pixels on their way from the device. They arrive in a buffer that stays mapped, so that encoders
// on other threads read them where they land. All but readback_release is for the render thread.
#pragma once

#include <glib.h>

#include "image/image.h"

typedef struct Readback Readback;

// Every buffer, in use or spare. Zeroed is empty.
typedef struct {
    GList *all;
} Readbacks;

// Starts to read the framebuffer that is bound for reading.
Readback *readback_start(Readbacks *readbacks, int width, int height, Error *error);

bool readback_has_arrived(const Readback *readback);
// The pixels last until readback_release.
bool readback_wait(Readback *readback, Pixels *pixels, Error *error);

// Call from any thread, after readback_wait.
void readback_release(Readback *readback);

// Frees the buffers that are not in use.
void readbacks_trim(Readbacks *readbacks);

// The parts of `diorama doctor`.
#pragma once

#include "render/device_list.h"

// Zeroed memory that an errand and its caller share.
void *doctor_share(size_t size);
void doctor_unshare(void *memory, size_t size);

// Runs `errand` in a copy of this process, which must have no other thread, so that a driver can
// crash or hang there. The error says which it did. Only shared memory comes back.
bool doctor_isolate(void (*errand)(void *data), void *data, int seconds, Error *error);

// Renders a scene on that device as a server would, and checks the picture.
bool doctor_test_picture(const DeviceInfo *device, Error *error);

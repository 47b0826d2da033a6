// The devices that EGL offers, and the choice among them.
#pragma once

#include "base/error.h"

enum { MOST_DEVICES = 64, PCI_ADDRESS_SIZE = 20 };

// It has no pointers, so another process can pass it on. What is not known is empty.
typedef struct {
    int index; // in EGL's list
    bool software;
    char uuid[40];                      // in lower case, with dashes
    char pci_address[PCI_ADDRESS_SIZE]; // as in 0000:65:00.0
    char node[128];                     // its file in /dev/dri

    // These are known once it is open, and then `software` may turn out to be true.
    char name[128], vendor[64];
    char version[128]; // OpenGL's, and then the driver's
    bool reports_resets;
    bool gpu_is_unused; // it is software, nobody asked for that, and there seems to be a GPU
} DeviceInfo;

typedef struct {
    size_t count;
    DeviceInfo items[MOST_DEVICES];
} DeviceList;

// Opens none of them. Unless it is NULL, `handles` gets the EGLDeviceEXT of each.
bool device_list_find(DeviceList *list, void *handles[MOST_DEVICES], Error *error);

// Opens one of those and closes it again, to learn the rest about it. Call on a thread that has no
// context.
bool device_examine(DeviceInfo *info, Error *error);

// Zeroed is any device.
typedef struct {
    const char *name; // an index, a UUID, a PCI address, a file in /dev/dri, "software" or "auto"
    bool require_gpu;
} DeviceWish;

// Whether it is well formed. The rest take only such wishes.
bool device_wish_check(const DeviceWish *wish, Error *error);

// Opens a device, or looks up what came of that. It may correct `software`.
typedef bool (*DeviceTrial)(void *data, DeviceInfo *device, Error *error);

// The first GPU that the wish allows and that passes the trial, else the first such software
// device. It is the one that was tried last. NULL if there is none.
DeviceInfo *device_list_choose(DeviceList *list, const DeviceWish *wish, DeviceTrial trial,
                               void *data, Error *error);
// Whether that choice is software, unasked, although there seems to be a GPU.
bool device_leaves_gpu_unused(const DeviceList *list, const DeviceInfo *chosen,
                              const DeviceWish *wish);

// The choice of a device on the command line, and what is said of it.
#pragma once

#include <glib.h>

#include "render/device_list.h"

typedef struct {
    char *name;
    gboolean require_gpu;
} DeviceFlags;

// clang-format off
#define DEVICE_OPTIONS(flags)                                                                      \
    {"device", 0, 0, G_OPTION_ARG_STRING, &(flags)->name,                                          \
     "An index, UUID or PCI address from 'diorama doctor', or software (the first GPU)", "DEVICE"},\
    {"require-gpu", 0, 0, G_OPTION_ARG_NONE, &(flags)->require_gpu,                                \
     "Fail rather than render in software"}
// clang-format on

bool device_flags_check(const DeviceFlags *flags, Error *error);

// It lasts as long as the flags.
static inline DeviceWish device_flags_wish(const DeviceFlags *flags) {
    return (DeviceWish){flags->name, flags->require_gpu};
}

void log_device(const DeviceInfo *device);
// Logs the faults too, if it finds any.
void warn_if_gpu_is_unused(const DeviceInfo *device);

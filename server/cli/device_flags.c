#include "cli/device_flags.h"

#include "base/log.h"
#include "render/faults.h"

bool device_flags_check(const DeviceFlags *flags, Error *error) {
    const DeviceWish wish = device_flags_wish(flags);
    return device_wish_check(&wish, error);
}

void log_device(const DeviceInfo *device) {
    log_info("rendering on %s%s (device %d%s%s, OpenGL %s)", device->name,
             device->software ? ", with no GPU" : "", device->index,
             *device->pci_address ? " at " : "", device->pci_address, device->version);
    warn_if_gpu_is_unused(device);
}

void warn_if_gpu_is_unused(const DeviceInfo *device) {
    if (!device->gpu_is_unused) {
        return;
    }
    log_warning("there seems to be a GPU, but rendering is in software; run 'diorama doctor', or "
                "give --device software");
    g_autofree Faults *faults = g_new(Faults, 1);
    faults_find(faults);
    for (size_t i = 0; i < faults->count; i++) {
        log_warning("%s; to mend it: %s", faults->items[i].cause, faults->items[i].mend);
    }
}

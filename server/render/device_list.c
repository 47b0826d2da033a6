#include "render/device_list.h"

#include <epoxy/egl.h>
#include <glib.h>
#include <string.h>

#include "render/cards.h"

// EGL_EXT_device_persistent_id and EGL_EXT_device_drm_render_node are newer than libepoxy.
enum { DEVICE_UUID = 0x335C, RENDER_NODE_FILE = 0x3377, UUID_BYTES = 16 };
typedef EGLBoolean (*QueryBinary)(EGLDeviceEXT device, EGLint name, EGLint room, void *value,
                                  EGLint *size);

static bool has_extension(EGLDeviceEXT handle, const char *name) {
    const char *all = eglQueryDeviceStringEXT(handle, EGL_EXTENSIONS);
    g_auto(GStrv) names = g_strsplit(all ? all : "", " ", 0);
    return g_strv_contains((const char *const *)names, name);
}

static void find_uuid(EGLDeviceEXT handle, DeviceInfo *device) {
    QueryBinary query = has_extension(handle, "EGL_EXT_device_persistent_id")
                            ? (QueryBinary)eglGetProcAddress("eglQueryDeviceBinaryEXT")
                            : NULL;
    uint8_t bytes[UUID_BYTES];
    EGLint size = 0;
    if (!query || !query(handle, DEVICE_UUID, sizeof bytes, bytes, &size) || size != UUID_BYTES) {
        return;
    }
    char *end = device->uuid;
    for (int i = 0; i < UUID_BYTES; i++) {
        bool has_dash = i == 4 || i == 6 || i == 8 || i == 10;
        end += g_snprintf(end, sizeof "-ff", "%s%02x", has_dash ? "-" : "", bytes[i]);
    }
}

// A device with either extension may still have no such file.
static void find_node(EGLDeviceEXT handle, DeviceInfo *device) {
    const char *node = has_extension(handle, "EGL_EXT_device_drm_render_node")
                           ? eglQueryDeviceStringEXT(handle, RENDER_NODE_FILE)
                           : NULL;
    if (!node && has_extension(handle, "EGL_EXT_device_drm")) {
        node = eglQueryDeviceStringEXT(handle, EGL_DRM_DEVICE_FILE_EXT);
    }
    g_strlcpy(device->node, node ? node : "", sizeof device->node);
}

static DeviceInfo describe(EGLDeviceEXT handle, int index) {
    DeviceInfo device = {index, has_extension(handle, "EGL_MESA_device_software")};
    find_uuid(handle, &device);
    find_node(handle, &device);
    g_autofree char *address = card_address(device.node, device.uuid);
    g_strlcpy(device.pci_address, address ? address : "", sizeof device.pci_address);
    return device;
}

// EGL_EXT_device_base stands for the two that came of splitting it.
static bool can_list(void) {
    return epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_EXT_platform_device") &&
           (epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_EXT_device_base") ||
            (epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_EXT_device_enumeration") &&
             epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_EXT_device_query")));
}

bool device_list_find(DeviceList *list, void *handles[MOST_DEVICES], Error *error) {
    list->count = 0;
    if (!epoxy_has_egl()) {
        return fail(error, ERROR_UNSUPPORTED, "libEGL.so.1 cannot be loaded");
    }
    EGLDeviceEXT unwanted[MOST_DEVICES];
    handles = handles ? handles : unwanted;
    EGLint count = 0;
    if (!can_list() || !eglQueryDevicesEXT(MOST_DEVICES, handles, &count) || count == 0) {
        return fail(error, ERROR_UNSUPPORTED, "EGL lists no device");
    }
    for (int i = 0; i < count; i++) {
        list->items[list->count++] = describe(handles[i], i);
    }
    return true;
}

#include "render/device.h"

#include <glib.h>
#include <string.h>

#include "base/log.h"

enum { MOST_DEVICES = 64 };

static bool egl_failed(const char *step, Error *error) {
    return fail(error, ERROR_UNSUPPORTED, "%s (EGL error 0x%X)", step, (unsigned)eglGetError());
}

static bool make_context(Device *device, Error *error) {
    const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT,
                             EGL_NONE};
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION,
                              4,
                              EGL_CONTEXT_MINOR_VERSION,
                              5,
                              EGL_CONTEXT_OPENGL_PROFILE_MASK,
                              EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                              EGL_NONE};
    EGLConfig config = NULL;
    EGLint count = 0;
    if (!eglBindAPI(EGL_OPENGL_API) ||
        !eglChooseConfig(device->display, wanted, &config, 1, &count) || count == 0) {
        return egl_failed("it has no OpenGL", error);
    }
    device->context = eglCreateContext(device->display, config, EGL_NO_CONTEXT, version);
    if (!device->context) {
        return egl_failed("it has no OpenGL 4.5", error);
    }
    return eglMakeCurrent(device->display, EGL_NO_SURFACE, EGL_NO_SURFACE, device->context) ||
           egl_failed("it cannot draw without a surface", error);
}

static bool try_device(EGLDeviceEXT handle, Device *device, Error *error) {
    *device = (Device){.display = eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, handle, NULL)};
    if (!device->display || !eglInitialize(device->display, NULL, NULL)) {
        return egl_failed("its driver does not start", error);
    }
    if (!make_context(device, error)) {
        device_close(device);
        eglTerminate(device->display);
        return false;
    }
    g_strlcpy(device->name, (const char *)glGetString(GL_RENDERER), sizeof device->name);
    return true;
}

static bool is_software(EGLDeviceEXT handle) {
    const char *extensions = eglQueryDeviceStringEXT(handle, EGL_EXTENSIONS);
    return extensions && strstr(extensions, "EGL_MESA_device_software");
}

static bool open_first(const EGLDeviceEXT *handles, int count, bool software, Device *device) {
    for (int i = 0; i < count; i++) {
        Error problem;
        if (is_software(handles[i]) != software) {
            continue;
        }
        if (try_device(handles[i], device, &problem)) {
            // Mesa falls back by itself on a display adapter that it has no driver for.
            device->software = software || g_str_has_prefix(device->name, "llvmpipe");
            return true;
        }
        log_warning("skipping %s %d: %s", software ? "software device" : "GPU", i, problem.message);
    }
    return false;
}

bool device_open(Device *device, Error *error) {
    EGLDeviceEXT handles[MOST_DEVICES];
    EGLint count = 0;
    if (!epoxy_has_egl() || !epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_EXT_platform_device") ||
        !eglQueryDevicesEXT(MOST_DEVICES, handles, &count)) {
        count = 0;
    }
    bool wants_gpu = g_strcmp0(g_getenv("LIBGL_ALWAYS_SOFTWARE"), "1") != 0;
    if (!(wants_gpu && open_first(handles, count, false, device)) &&
        !open_first(handles, count, true, device)) {
        return fail(error, ERROR_UNSUPPORTED,
                    "no EGL device gives OpenGL 4.5; install a GPU's driver, or Mesa's "
                    "(libegl1, libegl-mesa0 and libgl1-mesa-dri)");
    }
    if (wants_gpu && device->software && g_file_test("/dev/nvidiactl", G_FILE_TEST_EXISTS)) {
        log_warning("EGL cannot use the NVIDIA GPU; it needs libEGL_nvidia and its 10_nvidia.json, "
                    "and in a container NVIDIA_DRIVER_CAPABILITIES=graphics");
    }
    return true;
}

// The display stays initialised. Terminating it unloads Mesa's driver, whose globals then look like
// leaks from no module, and a suppression for those could hide real ones.
void device_close(Device *device) {
    eglMakeCurrent(device->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    if (device->context) {
        eglDestroyContext(device->display, device->context);
    }
    eglReleaseThread();
}

bool device_check(const char *action, Error *error) {
    GLenum first = glGetError();
    // A lost context reports errors for ever.
    for (int i = 0; first != GL_NO_ERROR && i < 16 && glGetError() != GL_NO_ERROR; i++) {
    }
    if (first == GL_OUT_OF_MEMORY) {
        return fail(error, ERROR_LIMIT,
                    "cannot %s: the device is out of memory; use a smaller picture or scene",
                    action);
    }
    return first == GL_NO_ERROR ||
           fail(error, ERROR_INTERNAL, "cannot %s: OpenGL error 0x%X", action, first);
}

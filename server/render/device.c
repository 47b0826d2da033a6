#include "render/device.h"

#include <glib.h>
#include <string.h>

static bool egl_failed(const char *step, Error *error) {
    return fail(error, ERROR_UNSUPPORTED, "%s (EGL error 0x%X)", step, (unsigned)eglGetError());
}

// A driver that cannot tell of resets refuses to be asked.
static EGLContext create_context(EGLDisplay display, EGLConfig config, bool reports_resets) {
    const EGLint wanted[] = {EGL_CONTEXT_MAJOR_VERSION,
                             4,
                             EGL_CONTEXT_MINOR_VERSION,
                             5,
                             EGL_CONTEXT_OPENGL_PROFILE_MASK,
                             EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                             reports_resets ? EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY
                                            : EGL_NONE,
                             EGL_LOSE_CONTEXT_ON_RESET,
                             EGL_NONE};
    return eglCreateContext(display, config, EGL_NO_CONTEXT, wanted);
}

static bool make_context(Device *device, bool reports_resets, Error *error) {
    const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT,
                             EGL_NONE};
    EGLConfig config = NULL;
    EGLint count = 0;
    if (!eglBindAPI(EGL_OPENGL_API) ||
        !eglChooseConfig(device->display, wanted, &config, 1, &count) || count == 0) {
        return egl_failed("it has no OpenGL", error);
    }
    EGLContext context = create_context(device->display, config, reports_resets);
    if (!context) {
        return egl_failed("it gives no OpenGL 4.5 context", error);
    }
    if (!eglMakeCurrent(device->display, EGL_NO_SURFACE, EGL_NO_SURFACE, context)) {
        egl_failed("it cannot draw without a surface", error);
        device_discard(device, context);
        return false;
    }
    device->context = context;
    return true;
}

static void copy_string(char *into, size_t size, GLenum name) {
    const char *text = (const char *)glGetString(name);
    g_strlcpy(into, text ? text : "", size);
}

static void learn_from_context(DeviceInfo *info) {
    copy_string(info->name, sizeof info->name, GL_RENDERER);
    copy_string(info->vendor, sizeof info->vendor, GL_VENDOR);
    copy_string(info->version, sizeof info->version, GL_VERSION);
    // Mesa falls back by itself on a card that it has no driver for.
    info->software |= g_regex_match_simple("llvmpipe|softpipe|SwiftShader|Microsoft Basic Render",
                                           info->name, G_REGEX_RAW, 0);
}

typedef struct {
    Device *device;
    EGLDeviceEXT handles[MOST_DEVICES];
} Search;

static bool try_device(void *data, DeviceInfo *info, Error *error) {
    Search *search = data;
    Device *device = search->device;
    device_close(device);
    device->display =
        eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, search->handles[info->index], NULL);
    if (!device->display || !eglInitialize(device->display, NULL, NULL)) {
        return egl_failed("its driver does not start", error);
    }
    info->reports_resets = make_context(device, true, error);
    if (!info->reports_resets && !make_context(device, false, error)) {
        eglTerminate(device->display);
        return false;
    }
    learn_from_context(info);
    return true;
}

bool device_open(Device *device, const DeviceWish *wish, Error *error) {
    *device = (Device){0};
    Search search = {device};
    g_autofree DeviceList *list = g_new(DeviceList, 1);
    const DeviceInfo *chosen = device_list_find(list, search.handles, error)
                                   ? device_list_choose(list, wish, try_device, &search, error)
                                   : NULL;
    if (!chosen) {
        device_close(device);
        g_strlcat(error->message, "; run 'diorama doctor'", sizeof error->message);
        return false;
    }
    device->info = *chosen;
    device->info.gpu_is_unused = device_leaves_gpu_unused(list, chosen, wish);
    return true;
}

bool device_examine(DeviceInfo *info, Error *error) {
    Device device = {0};
    Search search = {&device};
    g_autofree DeviceList *list = g_new(DeviceList, 1);
    bool ok = device_list_find(list, search.handles, error) &&
              ((size_t)info->index < list->count || fail(error, ERROR_NOT_FOUND, "it has gone")) &&
              try_device(&search, info, error);
    device_close(&device);
    return ok;
}

// The display stays initialised. Terminating it unloads Mesa's driver, whose globals then look like
// leaks from no module, and a suppression for those could hide real ones.
void device_close(Device *device) {
    if (device->context) {
        eglMakeCurrent(device->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        device_discard(device, g_steal_pointer(&device->context));
        eglReleaseThread();
    }
}

bool device_was_reset(const Device *device) {
    return device->info.reports_resets && glGetGraphicsResetStatus() != GL_NO_ERROR;
}

bool device_renew(Device *device, Error *error) {
    return make_context(device, device->info.reports_resets, error);
}

void device_discard(const Device *device, EGLContext old) {
    eglDestroyContext(device->display, old);
}

// One failure brings others after it, and they come in any order.
static GLenum gravest_error(void) {
    GLenum gravest = GL_NO_ERROR;
    // A lost context may report errors for ever.
    for (int i = 0; i < 16 && gravest != GL_CONTEXT_LOST; i++) {
        GLenum next = glGetError();
        if (next == GL_NO_ERROR) {
            break;
        }
        gravest = !gravest || next == GL_OUT_OF_MEMORY || next == GL_CONTEXT_LOST ? next : gravest;
    }
    return gravest;
}

bool device_check(const char *action, Error *error) {
    GLenum gravest = gravest_error();
    switch (gravest) {
    case GL_NO_ERROR:
        return true;
    case GL_CONTEXT_LOST:
        return fail_for_reset(error);
    case GL_OUT_OF_MEMORY:
        return fail(error, ERROR_DEVICE_FULL,
                    "cannot %s: the device is out of memory; use a smaller picture or scene",
                    action);
    default:
        return fail(error, ERROR_INTERNAL, "cannot %s: OpenGL error 0x%X", action, gravest);
    }
}

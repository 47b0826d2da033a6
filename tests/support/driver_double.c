// For LD_PRELOAD. It stands between libepoxy and Mesa's software device, which it passes off as any
// list of devices, and makes fail. tests/support/machine.js writes the files that steer it, in the
// folder MACHINE_ROOT, which also stands in for the parts of /dev, /sys and /proc that show GPUs.

#include <dirent.h>
#include <dlfcn.h>
#include <epoxy/egl.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define NEXT(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))
#define REAL(function) ((__typeof__(epoxy_##function))real_address(#function))

// Files

static const char *in_root(const char *path, char buffer[PATH_MAX]) {
    snprintf(buffer, PATH_MAX, "%s/%s", getenv("MACHINE_ROOT"), path);
    return buffer;
}

static const char *moved(const char *path, char buffer[PATH_MAX]) {
    static const char *const STARTS[] = {"/dev/dri",     "/dev/nvidia", "/sys/bus/pci",
                                         "/proc/driver", "/.dockerenv", "/run/.containerenv"};
    for (size_t i = 0; i < COUNT(STARTS); i++) {
        if (strncmp(path, STARTS[i], strlen(STARTS[i])) == 0) {
            return in_root(path, buffer);
        }
    }
    return path;
}

#define MOVED(path) moved(path, (char[PATH_MAX]){0})

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
DIR *opendir(const char *path) {
    return NEXT(opendir)(MOVED(path));
}

int access(const char *path, int mode) {
    return NEXT(access)(MOVED(path), mode);
}

ssize_t readlink(const char *path, char *target, size_t size) {
    return NEXT(readlink)(MOVED(path), target, size);
}

int stat(const char *path, struct stat *status) {
    return NEXT(stat)(MOVED(path), status);
}

// It obeys the owner's permissions even for root.
int open(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    const char *place = MOVED(path);
    struct stat status;
    if (place != path && stat(place, &status) == 0 && !(status.st_mode & S_IRUSR)) {
        errno = EACCES;
        return -1;
    }
    return NEXT(open)(place, flags, mode);
}

int open64(const char *path, int flags, ...) __attribute__((alias("open")));
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

// The number in one of the steering files, or -1 if it is absent.
static long setting(const char *name) {
    char text[32] = "-1";
    FILE *file = fopen(in_root(name, (char[PATH_MAX]){0}), "r");
    if (file) {
        (void)!fgets(text, sizeof text, file);
        fclose(file);
    }
    return strtol(text, NULL, 10);
}

// Devices

typedef struct {
    char kind[16], uuid[40], node[64]; // "-" for none
} Fake;

enum { MOST_NAMES = 1 << 16 };

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables)
static Fake fakes[8];
static int fake_count;
static const Fake *chosen;
static EGLContext lost_context;
static int resets_to_report;
static long draws_since_asked;
static long buffer_bytes[MOST_NAMES], texture_bytes[MOST_NAMES], used_bytes;
static bool is_out_of_memory;
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

static void *real_address(const char *name) {
    void *(*find)(const char *) = dlsym(dlopen("libEGL.so.1", RTLD_LAZY), "eglGetProcAddress");
    return find(name);
}

static bool is(const Fake *fake, const char *kind) {
    return fake && strcmp(fake->kind, kind) == 0;
}

static EGLBoolean query_devices(EGLint room, EGLDeviceEXT *handles, EGLint *count) {
    for (*count = 0; *count < fake_count && *count < room; ++*count) {
        handles[*count] = &fakes[*count];
        if (is(&fakes[*count], "unlistable")) {
            raise(SIGKILL);
        }
    }
    return EGL_TRUE;
}

static const char *query_string(EGLDeviceEXT handle, EGLint name) {
    const Fake *fake = handle;
    if (name != EGL_EXTENSIONS) {
        return *fake->node == '-' ? NULL : fake->node;
    }
    return is(fake, "cpu")      ? "EGL_MESA_device_software"
           : *fake->uuid == '-' ? "EGL_EXT_device_drm EGL_EXT_device_drm_render_node"
                                : "EGL_EXT_device_drm EGL_EXT_device_persistent_id";
}

static EGLBoolean query_binary(EGLDeviceEXT handle, EGLint name, EGLint room, void *value,
                               EGLint *size) {
    const char *digits = ((const Fake *)handle)->uuid;
    for (*size = 0; *size < room && *digits; digits += 2) {
        ((uint8_t *)value)[(*size)++] =
            (uint8_t)strtol((char[]){digits[0], digits[1], 0}, NULL, 16);
    }
    return name == 0x335C;
}

static __eglMustCastToProperFunctionPointerType find_function(const char *name) {
    return strcmp(name, "eglQueryDeviceBinaryEXT") == 0 ? (void (*)(void))query_binary
                                                        : REAL(eglGetProcAddress)(name);
}

static EGLDisplay get_display(EGLenum platform, void *handle, const EGLint *attributes) {
    chosen = handle;
    if (is(chosen, "crashes")) {
        abort();
    }
    if (is(chosen, "hangs")) {
        sleep(60);
    }
    EGLDeviceEXT real[16];
    EGLint count = 0;
    REAL(eglQueryDevicesEXT)(COUNT(real), real, &count);
    for (int i = 0; i < count && !is(chosen, "refuses"); i++) {
        if (strstr(REAL(eglQueryDeviceStringEXT)(real[i], EGL_EXTENSIONS), "device_software")) {
            return REAL(eglGetPlatformDisplayEXT)(platform, real[i], attributes);
        }
    }
    return EGL_NO_DISPLAY;
}

static const GLubyte *get_string(GLenum name) {
    bool is_disguised = name == GL_RENDERER && !is(chosen, "cpu") && !is(chosen, "driverless");
    return is_disguised ? (const GLubyte *)"Double GPU" : REAL(glGetString)(name);
}

static EGLContext create_context(EGLDisplay display, EGLConfig config, EGLContext shared,
                                 const EGLint *attributes) {
    for (const EGLint *next = attributes; *next != EGL_NONE; next += 2) {
        if (*next == EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY && is(chosen, "frail")) {
            return EGL_NO_CONTEXT;
        }
    }
    EGLContext context =
        setting("down") > 0 ? NULL : REAL(eglCreateContext)(display, config, shared, attributes);
    lost_context = context ? NULL : lost_context;
    return context;
}

// Resets. As with Mesa, nothing shows until the status is asked for, but nothing is drawn either.

static GLenum get_reset_status(void) {
    bool is_resetting = lost_context && resets_to_report > 0;
    resets_to_report -= is_resetting;
    return is_resetting ? GL_UNKNOWN_CONTEXT_RESET : GL_NO_ERROR;
}

static GLenum get_error(void) {
    GLenum real = REAL(glGetError)();
    if (lost_context) {
        return resets_to_report < 3 || setting("loud") > 0 ? GL_CONTEXT_LOST : GL_NO_ERROR;
    }
    GLenum error = is_out_of_memory ? GL_OUT_OF_MEMORY : real;
    is_out_of_memory = false;
    return error;
}

// The file "reset" says at which draw from now, and goes when that comes; with 0, at every one.
static void draw(GLenum mode, GLenum type, const void *commands, GLsizei count, GLsizei stride) {
    long due = lost_context ? -1 : setting("reset");
    if (due >= 0 && ++draws_since_asked >= due) {
        lost_context = REAL(eglGetCurrentContext)();
        resets_to_report = 3;
        draws_since_asked = 0;
        if (due > 0) {
            unlink(in_root("reset", (char[PATH_MAX]){0}));
        }
    }
    if (!lost_context && !is(chosen, "blank")) {
        REAL(glMultiDrawElementsIndirect)(mode, type, commands, count, stride);
    }
}

// Memory, of which buffers and textures may have as much as the file "memory" says.

static bool take_memory(long *account, long bytes) {
    long most = setting("memory");
    if (most >= 0 && used_bytes + bytes > most) {
        is_out_of_memory = true;
        return false;
    }
    *account = bytes;
    used_bytes += bytes;
    return true;
}

static void give_memory(long *accounts, GLsizei count, const GLuint *names) {
    for (GLsizei i = 0; i < count; i++) {
        used_bytes -= accounts[names[i] % MOST_NAMES];
        accounts[names[i] % MOST_NAMES] = 0;
    }
}

static void store_buffer(GLuint buffer, GLsizeiptr size, const void *data, GLbitfield flags) {
    if (take_memory(&buffer_bytes[buffer % MOST_NAMES], size)) {
        REAL(glNamedBufferStorage)(buffer, size, data, flags);
    }
}

static void store_texture(GLuint texture, GLsizei levels, GLenum format, GLsizei width,
                          GLsizei height) {
    if (take_memory(&texture_bytes[texture % MOST_NAMES], 4L * width * height)) {
        REAL(glTextureStorage2D)(texture, levels, format, width, height);
    }
}

static void delete_buffers(GLsizei count, const GLuint *names) {
    give_memory(buffer_bytes, count, names);
    REAL(glDeleteBuffers)(count, names);
}

static void delete_textures(GLsizei count, const GLuint *names) {
    give_memory(texture_bytes, count, names);
    REAL(glDeleteTextures)(count, names);
}

static __attribute__((constructor)) void stand_in(void) {
    FILE *list = fopen(in_root("devices", (char[PATH_MAX]){0}), "r");
    if (!list) {
        return;
    }
    for (Fake *fake = fakes;
         fake < fakes + COUNT(fakes) &&
         fscanf(list, "%15s %39s %63s", fake->kind, fake->uuid, fake->node) == 3;
         fake++) {
        fake_count++;
    }
    fclose(list);
    epoxy_eglQueryDevicesEXT = query_devices;
    epoxy_eglQueryDeviceStringEXT = query_string;
    epoxy_eglGetProcAddress = find_function;
    epoxy_eglGetPlatformDisplayEXT = get_display;
    epoxy_eglCreateContext = create_context;
    epoxy_glGetString = get_string;
    epoxy_glGetGraphicsResetStatus = get_reset_status;
    epoxy_glGetError = get_error;
    epoxy_glMultiDrawElementsIndirect = draw;
    epoxy_glNamedBufferStorage = store_buffer;
    epoxy_glTextureStorage2D = store_texture;
    epoxy_glDeleteBuffers = delete_buffers;
    epoxy_glDeleteTextures = delete_textures;
}

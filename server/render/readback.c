#include "render/readback.h"

#include <stdatomic.h>

#include "render/device.h"

enum { MOST_SPARE = 4 };

struct Readback {
    GLuint buffer;
    size_t capacity;
    Pixels pixels;
    GLsync fence;
    atomic_bool in_use;
};

static void readback_free(Readback *readback) {
    glDeleteBuffers(1, &readback->buffer);
    g_free(readback);
}

static void keep_spare(Readbacks *readbacks, int most) {
    for (GList *link = readbacks->all, *next = NULL; link; link = next) {
        next = link->next;
        Readback *readback = link->data;
        if (!readback->in_use && most-- <= 0) {
            readback_free(readback);
            readbacks->all = g_list_delete_link(readbacks->all, link);
        }
    }
}

void readbacks_trim(Readbacks *readbacks) {
    keep_spare(readbacks, 0);
}

static Readback *find_or_make(Readbacks *readbacks, size_t size, Error *error) {
    for (GList *link = readbacks->all; link; link = link->next) {
        Readback *readback = link->data;
        if (!readback->in_use && readback->capacity >= size) {
            return readback;
        }
    }
    keep_spare(readbacks, MOST_SPARE);
    Readback *readback = g_new0(Readback, 1);
    readback->capacity = size;
    const GLbitfield access = GL_MAP_READ_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    glCreateBuffers(1, &readback->buffer);
    glNamedBufferStorage(readback->buffer, (GLsizeiptr)size, NULL, access | GL_CLIENT_STORAGE_BIT);
    readback->pixels.rgba = glMapNamedBufferRange(readback->buffer, 0, (GLsizeiptr)size, access);
    if (!device_check("read a picture back", error)) {
        readback_free(readback);
        return NULL;
    }
    readbacks->all = g_list_prepend(readbacks->all, readback);
    return readback;
}

Readback *readback_start(Readbacks *readbacks, int width, int height, Error *error) {
    Readback *readback = find_or_make(readbacks, (size_t)width * (size_t)height * 4, error);
    if (!readback) {
        return NULL;
    }
    glBindBuffer(GL_PIXEL_PACK_BUFFER, readback->buffer);
    glReadPixels(0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    if (!device_check("read a picture back", error)) {
        return NULL;
    }
    readback->fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    glFlush();
    readback->pixels.width = width;
    readback->pixels.height = height;
    readback->in_use = true;
    return readback;
}

bool readback_has_arrived(const Readback *readback) {
    return glClientWaitSync(readback->fence, 0, 0) != GL_TIMEOUT_EXPIRED;
}

bool readback_wait(Readback *readback, Pixels *pixels, Error *error) {
    const GLuint64 second = 1000000000;
    while (glClientWaitSync(readback->fence, 0, second) == GL_TIMEOUT_EXPIRED) {
    }
    glDeleteSync(readback->fence);
    *pixels = readback->pixels;
    return device_check("finish a picture", error);
}

void readback_release(Readback *readback) {
    readback->in_use = false;
}

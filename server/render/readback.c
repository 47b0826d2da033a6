#include "render/readback.h"

#include <stdatomic.h>

#include "render/device.h"

enum { MOST_SPARE = 16 };

struct Readback {
    GLuint buffer;
    size_t capacity;
    uint8_t *bytes;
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

size_t readbacks_bytes(const Readbacks *readbacks) {
    size_t bytes = 0;
    for (GList *link = readbacks->all; link; link = link->next) {
        bytes += ((const Readback *)link->data)->capacity;
    }
    return bytes;
}

Readbacks readbacks_abandon(Readbacks *readbacks) {
    readbacks_trim(readbacks);
    for (GList *link = readbacks->all; link; link = link->next) {
        ((Readback *)link->data)->buffer = 0; // its name may soon belong to something else
    }
    return (Readbacks){g_steal_pointer(&readbacks->all)};
}

static Readback *find_or_make(Readbacks *readbacks, size_t size, Error *error) {
    for (GList *link = readbacks->all; link; link = link->next) {
        Readback *readback = link->data;
        // Depths may be kept for long, so a small reading must not hold a large buffer.
        if (!readback->in_use && readback->capacity >= size && readback->capacity / 4 <= size) {
            return readback;
        }
    }
    keep_spare(readbacks, MOST_SPARE);
    // So that a region which grows a little from frame to frame fits the same buffer.
    size += size / 4;
    Readback *readback = g_new0(Readback, 1);
    readback->capacity = size;
    // Outlines are painted where the pixels land.
    const GLbitfield access =
        GL_MAP_READ_BIT | GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    glCreateBuffers(1, &readback->buffer);
    glNamedBufferStorage(readback->buffer, (GLsizeiptr)size, NULL, access | GL_CLIENT_STORAGE_BIT);
    readback->bytes = glMapNamedBufferRange(readback->buffer, 0, (GLsizeiptr)size, access);
    if (!device_check("read a picture back", error)) {
        readback_free(readback);
        return NULL;
    }
    readbacks->all = g_list_prepend(readbacks->all, readback);
    return readback;
}

Readback *readback_start(Readbacks *readbacks, GLuint framebuffer, Region area, Layer layer,
                         Error *error) {
    Readback *readback = find_or_make(readbacks, region_area(area) * 4, error);
    if (!readback) {
        return NULL;
    }
    glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, readback->buffer);
    if (layer == DEPTH_BUFFER) {
        glReadPixels(area.x, area.y, area.width, area.height, GL_DEPTH_COMPONENT, GL_FLOAT, NULL);
    } else {
        bool is_color = layer == LAYER_COLOR;
        glReadBuffer(GL_COLOR_ATTACHMENT0 + layer);
        glReadPixels(area.x, area.y, area.width, area.height, is_color ? GL_RGBA : GL_RED_INTEGER,
                     is_color ? GL_UNSIGNED_BYTE : GL_UNSIGNED_INT, NULL);
    }
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    readback->in_use = device_check("read a picture back", error);
    return readback->in_use ? readback : NULL;
}

uint8_t *readback_bytes(const Readback *readback) {
    return readback->bytes;
}

void readback_release(Readback *readback) {
    if (readback) {
        readback->in_use = false;
    }
}

#include "render/slabs.h"

#include <malloc.h>

#include "base/limits.h"
#include "render/device.h"

#define LARGEST_SHARED_MESH (4 * MIB)
#define LARGE_SLAB (32 * MIB)
#define LARGEST_SHARED_SLAB (512 * MIB)

static Slab *slab_new(void) {
    Slab *slab = g_new0(Slab, 1);
    slab->free = ranges_new();
    return slab;
}

static void slab_free(Slab *slab) {
    glDeleteBuffers(1, &slab->buffer);
    ranges_clear(&slab->free);
    g_free(slab);
}

static bool grow(Slab *slab, size_t extra, Error *error) {
    // Both buffers exist for a moment, so the meshes that were freed after uploading must be gone.
    if (slab->size >= LARGE_SLAB) {
        malloc_trim(0);
    }
    GLuint larger = 0;
    glCreateBuffers(1, &larger);
    glNamedBufferStorage(larger, (GLsizeiptr)(slab->size + extra), NULL, GL_DYNAMIC_STORAGE_BIT);
    if (slab->size > 0) {
        glCopyNamedBufferSubData(slab->buffer, larger, 0, 0, (GLsizeiptr)slab->size);
    }
    if (!device_check("store a mesh", error)) {
        glDeleteBuffers(1, &larger);
        return false;
    }
    glDeleteBuffers(1, &slab->buffer);
    slab->buffer = larger;
    ranges_give(&slab->free, (Range){slab->size, extra});
    slab->size += extra;
    return true;
}

bool slabs_reserve(Slabs *slabs, size_t size, SlabPlace *place, Error *error) {
    bool shared = size <= LARGEST_SHARED_MESH;
    for (GList *link = shared ? slabs->shared : NULL; link; link = link->next) {
        place->slab = link->data;
        if (ranges_take(&place->slab->free, size, &place->range)) {
            return true;
        }
    }
    Slab *newest = shared && slabs->shared ? slabs->shared->data : NULL;
    Slab *slab = newest && newest->size < LARGEST_SHARED_SLAB ? newest : slab_new();
    // Whole steps keep every range aligned for floats.
    size_t steps = slab->size / 2 / LARGEST_SHARED_MESH + 1;
    size_t extra = shared ? steps * LARGEST_SHARED_MESH : size;
    if (!grow(slab, extra, error)) {
        if (slab != newest) {
            slab_free(slab);
        }
        return false;
    }
    slabs->bytes += extra;
    if (shared && slab != newest) {
        slabs->shared = g_list_prepend(slabs->shared, slab);
    }
    place->slab = slab;
    return ranges_take(&slab->free, size, &place->range);
}

void slabs_release(Slabs *slabs, SlabPlace place) {
    ranges_give(&place.slab->free, place.range);
    if (place.slab->free.free_size == place.slab->size) {
        slabs->shared = g_list_remove(slabs->shared, place.slab);
        slabs->bytes -= place.slab->size;
        slab_free(place.slab);
    }
}

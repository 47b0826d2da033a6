// EXT_meshopt_compression: decodes a buffer view.

#include <meshoptimizer.h>
#include <string.h>

#include "formats/reader/gltf.h"

// No codec shrinks its data by more than 64 times, so a wild count costs no memory.
enum { MOST_SHRINKAGE = 64, LARGEST_STRIDE = 256 };

typedef int Decoder(void *into, size_t count, size_t stride, const unsigned char *data,
                    size_t size);
typedef void Filter(void *elements, size_t count, size_t stride);

// These two check what the library only asserts. NULL after a fault.

static Decoder *choose_decoder(Part extension, size_t count, size_t stride) {
    const char *mode = part_string(extension, "mode", "");
    bool are_indices = stride == 2 || stride == 4;
    if (strcmp(mode, "ATTRIBUTES") == 0 && stride > 0 && stride % 4 == 0 &&
        stride <= LARGEST_STRIDE) {
        return meshopt_decodeVertexBuffer;
    }
    if (strcmp(mode, "TRIANGLES") == 0 && are_indices && count % 3 == 0) {
        return meshopt_decodeIndexBuffer;
    }
    if (strcmp(mode, "INDICES") == 0 && are_indices) {
        return meshopt_decodeIndexSequence;
    }
    part_record_fault(extension, ERROR_INVALID,
                      "meshopt has no mode '%s' for %zu elements of %zu bytes", mode, count,
                      stride);
    return NULL;
}

// Also NULL if there is none.
static Filter *choose_filter(Part extension, size_t stride) {
    const char *name = part_string(extension, "filter", "NONE");
    if (strcmp(name, "OCTAHEDRAL") == 0 && (stride == 4 || stride == 8)) {
        return meshopt_decodeFilterOct;
    }
    if (strcmp(name, "QUATERNION") == 0 && stride == 8) {
        return meshopt_decodeFilterQuat;
    }
    if (strcmp(name, "EXPONENTIAL") == 0 && stride % 4 == 0) {
        return meshopt_decodeFilterExp;
    }
    if (strcmp(name, "NONE") != 0) {
        part_record_fault(extension, ERROR_INVALID,
                          "meshopt has no filter '%s' for elements of %zu bytes", name, stride);
    }
    return NULL;
}

GBytes *gltf_meshopt_decode(Part extension, GBytes *compressed) {
    size_t count = part_size(extension, "count", 0), stride = part_size(extension, "byteStride", 0);
    Decoder *decode = choose_decoder(extension, count, stride);
    Filter *filter = choose_filter(extension, stride);
    if (!decode || !part_ok(extension)) {
        return NULL;
    }
    size_t size = 0;
    const unsigned char *data = g_bytes_get_data(compressed, &size);
    g_autofree void *elements =
        count * stride <= size * MOST_SHRINKAGE ? g_malloc(count * stride) : NULL;
    if (!elements || decode(elements, count, stride, data, size) != 0) {
        part_record_fault(extension, ERROR_INVALID,
                          "its meshopt data is damaged: %zu bytes do not decode to %zu elements",
                          size, count);
        return NULL;
    }
    if (filter) {
        filter(elements, count, stride);
    }
    return g_bytes_new_take(g_steal_pointer(&elements), count * stride);
}

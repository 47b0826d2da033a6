// Unpacks accessors, whether interleaved, normalized, sparse or compressed, into plain arrays.

#include <string.h>

#include "formats/reader/gltf.h"

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

enum { BYTE = 5120, UNSIGNED_BYTE, SHORT, UNSIGNED_SHORT, UNSIGNED_INT = 5125, FLOAT };
enum { LARGEST_STRIDE = 252 };

typedef struct {
    size_t code, size;
    double full_scale; // what stands for 1 when normalized
    bool is_unsigned;
} ComponentType;

static const ComponentType COMPONENT_TYPES[] = {
    {BYTE, 1, INT8_MAX, false},          {UNSIGNED_BYTE, 1, UINT8_MAX, true},
    {SHORT, 2, INT16_MAX, false},        {UNSIGNED_SHORT, 2, UINT16_MAX, true},
    {UNSIGNED_INT, 4, UINT32_MAX, true}, {FLOAT, 4, 1, false},
};

// Elements in a buffer, which outlives this.
typedef struct {
    const ComponentType *type;
    size_t width, stride;
    const uint8_t *data;
} Elements;

typedef struct {
    void *values;
    bool as_integers, normalized;
} Output;

Window gltf_accessor_window(Part accessor) {
    size_t count = part_size(accessor, "count", 0);
    return (Window){0, count, count};
}

size_t gltf_accessor_width(Part accessor) {
    static const struct {
        const char *type;
        size_t width;
    } WIDTHS[] = {{"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4}, {"MAT4", 16}};
    for (size_t i = 0; i < G_N_ELEMENTS(WIDTHS); i++) {
        if (strcmp(part_string(accessor, "type", ""), WIDTHS[i].type) == 0) {
            return WIDTHS[i].width;
        }
    }
    return 0;
}

static const ComponentType *type_with_code(size_t code) {
    for (size_t i = 0; i < G_N_ELEMENTS(COMPONENT_TYPES); i++) {
        if (COMPONENT_TYPES[i].code == code) {
            return &COMPONENT_TYPES[i];
        }
    }
    return NULL;
}

static const ComponentType *component_type(Part owner, bool must_be_unsigned) {
    size_t code = part_size(owner, "componentType", 0);
    const ComponentType *type = type_with_code(code);
    if (type && (type->is_unsigned || !must_be_unsigned)) {
        return type;
    }
    part_record_fault(owner, ERROR_INVALID, "componentType %zu is not allowed here", code);
    return NULL;
}

// Finds `count` elements in the buffer view that `owner` names.
static bool locate(Gltf *gltf, Part owner, size_t count, Elements *elements) {
    if (!elements->type || !part_require(owner, "bufferView")) {
        return false;
    }
    Part view = part_follow(owner, "bufferView", TABLE_BUFFER_VIEWS);
    size_t offset = part_size(owner, "byteOffset", 0), stride = part_size(view, "byteStride", 0);
    size_t element_size = elements->type->size * elements->width;
    g_autoptr(GBytes) bytes = gltf_view_bytes(gltf, view);
    if (!bytes) {
        return false;
    }
    elements->stride = stride ? stride : element_size;
    if (elements->stride < element_size || elements->stride > LARGEST_STRIDE) {
        return part_fail(view, "byteStride must be from %zu to %d", element_size, LARGEST_STRIDE);
    }
    size_t end = offset + (count - 1) * elements->stride + element_size;
    if (end > g_bytes_get_size(bytes)) {
        return part_fail(owner, "it ends at byte %zu of bufferViews[%zu], which has %zu", end,
                         view.index, g_bytes_get_size(bytes));
    }
    elements->data = (const uint8_t *)g_bytes_get_data(bytes, NULL) + offset;
    return true;
}

// Leaves the data NULL if the accessor is all zeros.
static bool find_elements(Gltf *gltf, Part accessor, size_t count, Elements *elements) {
    const void *decoded = g_hash_table_lookup(gltf->decoded, GSIZE_TO_POINTER(accessor.index));
    if (decoded) {
        *elements = (Elements){type_with_code(FLOAT), elements->width,
                               elements->width * sizeof(float), decoded};
        return true;
    }
    return !part_has(accessor, "bufferView") || locate(gltf, accessor, count, elements);
}

static double component_at(const Elements *elements, size_t index, size_t component) {
    const uint8_t *at =
        elements->data + index * elements->stride + component * elements->type->size;
    union {
        float real;
        uint32_t integer;
    } word;
    switch (elements->type->code) {
    case BYTE:
        return (int8_t)at[0];
    case UNSIGNED_BYTE:
        return at[0];
    case SHORT:
        return (int16_t)(at[0] | at[1] << 8);
    case UNSIGNED_SHORT:
        return at[0] | at[1] << 8;
    default:
        memcpy(&word, at, sizeof word);
        return elements->type->code == FLOAT ? (double)word.real : (double)word.integer;
    }
}

static void copy_element(const Elements *elements, size_t from, const Output *output, size_t to) {
    bool normalized = output->normalized && elements->type->code != FLOAT;
    for (size_t i = 0; i < elements->width; i++) {
        double value = component_at(elements, from, i);
        if (output->as_integers) {
            ((uint32_t *)output->values)[to * elements->width + i] =
                value >= 0 && value < UINT32_MAX ? (uint32_t)value : UINT32_MAX;
        } else {
            ((float *)output->values)[to * elements->width + i] =
                (float)(normalized ? greater(value / elements->type->full_scale, -1) : value);
        }
    }
}

static void copy_window(const Elements *elements, Window window, const Output *output) {
    size_t stride = elements->stride;
    if (elements->type->code == (output->as_integers ? UNSIGNED_INT : FLOAT) &&
        stride == elements->width * elements->type->size) {
        memcpy(output->values, elements->data + window.first * stride, window.count * stride);
        return;
    }
    for (size_t i = 0; i < window.count; i++) {
        copy_element(elements, window.first + i, output, i);
    }
}

static bool apply_sparse(Gltf *gltf, Part accessor, Elements values, Window window,
                         const Output *output) {
    Part sparse = part_object(accessor, "sparse");
    size_t count = part_size(sparse, "count", 0);
    if (count == 0) {
        return part_ok(accessor);
    }
    Part index_source = part_object(sparse, "indices");
    Elements indices = {.type = component_type(index_source, true), .width = 1};
    if (!locate(gltf, index_source, count, &indices) ||
        !locate(gltf, part_object(sparse, "values"), count, &values)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        size_t index = (size_t)component_at(&indices, i, 0);
        if (index >= window.total) {
            return part_fail(accessor, "the sparse index %zu is out of range for %zu elements",
                             index, window.total);
        }
        if (index >= window.first && index - window.first < window.count) {
            copy_element(&values, i, output, index - window.first);
        }
    }
    return true;
}

static void *unpack(Gltf *gltf, Part accessor, size_t width, Window window, bool as_integers) {
    if (!accessor.json || !part_ok(accessor)) {
        return NULL;
    }
    Elements elements = {.type = component_type(accessor, as_integers), .width = width};
    size_t count = part_size(accessor, "count", 0);
    if (gltf_accessor_width(accessor) != width) {
        part_record_fault(accessor, ERROR_INVALID, "type '%s' is not allowed here",
                          part_string(accessor, "type", ""));
    } else if (count != window.total) {
        part_record_fault(accessor, ERROR_INVALID, "it has %zu elements, and needs %zu", count,
                          window.total);
    }
    Elements sparse_values = elements;
    if (!elements.type || !part_ok(accessor) || window.count == 0 ||
        !find_elements(gltf, accessor, count, &elements)) {
        return NULL;
    }
    G_STATIC_ASSERT(sizeof(float) == sizeof(uint32_t));
    Output output = {g_malloc0_n(window.count * width, sizeof(float)), as_integers,
                     part_flag(accessor, "normalized")};
    if (elements.data) {
        copy_window(&elements, window, &output);
    }
    if (!apply_sparse(gltf, accessor, sparse_values, window, &output)) {
        g_free(output.values);
        return NULL;
    }
    return output.values;
}

float *gltf_accessor_floats(Gltf *gltf, Part accessor, size_t width, Window window) {
    return unpack(gltf, accessor, width, window, false);
}

uint32_t *gltf_accessor_integers(Gltf *gltf, Part accessor, size_t width, Window window) {
    return unpack(gltf, accessor, width, window, true);
}

#include "stream/unpack.h"

#include <string.h>

// Row `y` of the inset's part, and the index in the whole of its first pixel.
static const uint32_t *part_row(const Inset *inset, int y, size_t *first) {
    *first = (size_t)(inset->y + y) * (size_t)inset->width + (size_t)inset->x;
    return (const uint32_t *)inset->part.rgba + (size_t)y * (size_t)inset->part.width;
}

static size_t pixel_count(const Inset *inset) {
    return (size_t)inset->width * (size_t)inset->height;
}

// For each number that was drawn, its new one. The caller frees them.
static uint32_t *renumber(const Pixels *drawn, Identities *identities) {
    const uint32_t *ids = (const uint32_t *)drawn->rgba;
    uint32_t *numbers = g_new0(uint32_t, identities->count + 1);
    g_autoptr(GHashTable) by_instance = g_hash_table_new(identity_hash, identity_equal);
    Identities shown = {0};
    for (size_t pixel = 0; pixel < (size_t)drawn->width * (size_t)drawn->height; pixel++) {
        uint32_t id = ids[pixel];
        if (!id || numbers[id]) {
            continue;
        }
        Identity *identity = &identities->items[id - 1];
        numbers[id] = GPOINTER_TO_UINT(g_hash_table_lookup(by_instance, identity));
        if (!numbers[id]) {
            list_push(&shown, *identity);
            numbers[id] = (uint32_t)shown.count;
            g_hash_table_insert(by_instance, identity, GUINT_TO_POINTER(numbers[id]));
        }
    }
    list_free(identities);
    *identities = shown;
    return numbers;
}

static void translate(const Inset *drawn, const uint32_t *table, uint32_t *into) {
    memset(into, 0, pixel_count(drawn) * sizeof *into);
    for (int y = 0; y < drawn->part.height; y++) {
        size_t first = 0;
        const uint32_t *row = part_row(drawn, y, &first);
        for (int x = 0; x < drawn->part.width; x++) {
            into[first + x] = table[row[x]];
        }
    }
}

void unpack_ids(const Inset *drawn, Identities *identities, uint32_t *ids, uint32_t *labels) {
    if (labels) {
        g_autofree uint32_t *table = g_new0(uint32_t, identities->count + 1);
        for (size_t i = 0; i < identities->count; i++) {
            table[i + 1] = identities->items[i].item->label;
        }
        translate(drawn, table, labels);
    }
    g_autofree uint32_t *numbers = renumber(&drawn->part, identities);
    if (ids) {
        translate(drawn, numbers, ids);
    }
}

void unpack_depths(const Inset *drawn, float *depths) {
    const uint32_t infinity_bits = 0x7F800000;
    for (size_t pixel = 0, count = pixel_count(drawn); pixel < count; pixel++) {
        depths[pixel] = INFINITY;
    }
    for (int y = 0; y < drawn->part.height; y++) {
        size_t first = 0;
        const uint32_t *row = part_row(drawn, y, &first);
        for (int x = 0; x < drawn->part.width; x++) {
            memcpy(&depths[first + x], &(uint32_t){row[x] ^ infinity_bits}, sizeof *depths);
        }
    }
}

static Vec3 normal_from(uint32_t bits) {
    double x = ((bits & UINT16_MAX) - 32768.0) / 32767, y = ((bits >> 16) - 32768.0) / 32767;
    double z = 1 - fabs(x) - fabs(y);
    return z < 0 ? VEC3(copysign(1 - fabs(y), x), copysign(1 - fabs(x), y), z) : VEC3(x, y, z);
}

void unpack_normals(const Inset *drawn, const Camera *camera, float *normals) {
    memset(normals, 0, pixel_count(drawn) * 3 * sizeof *normals);
    uint32_t latest = 0;
    Vec3 normal = {0};
    for (int y = 0; y < drawn->part.height; y++) {
        size_t first = 0;
        const uint32_t *row = part_row(drawn, y, &first);
        for (int x = 0; x < drawn->part.width; x++) {
            if (row[x] != latest) {
                latest = row[x];
                normal = latest ? vec3_unit(affine_direction(&camera->pose, normal_from(latest)))
                                : VEC3(0, 0, 0);
            }
            for (int axis = 0; axis < 3; axis++) {
                normals[(first + x) * 3 + axis] = (float)normal.at[axis];
            }
        }
    }
}

#include "formats/reader/shape.h"

#include <string.h>

#include "base/json_writer.h"
#include "base/limits.h"
#include "geometry/math3d.h"

void shape_clear(Shape *shape) {
    for (Attribute a = 0; a < ATTRIBUTE_COUNT; a++) {
        g_free(shape->attributes[a]);
    }
    g_free(shape->indices);
    *shape = (Shape){0};
}

// The attributes that a shape has, one after another.
typedef struct {
    size_t count;
    uint32_t bits[ATTRIBUTE_COUNT * 3];
} Vertex;

static Vertex get_vertex(const Shape *shape, size_t index) {
    Vertex vertex = {0};
    for (Attribute a = 0; a < ATTRIBUTE_COUNT; a++) {
        size_t width = attribute_width(a);
        if (shape->attributes[a]) {
            memcpy(vertex.bits + vertex.count, shape->attributes[a] + index * width,
                   width * sizeof(float));
            vertex.count += width;
        }
    }
    return vertex;
}

static void set_vertex(Shape *shape, size_t index, const Vertex *vertex) {
    const uint32_t *bits = vertex->bits;
    for (Attribute a = 0; a < ATTRIBUTE_COUNT; a++) {
        size_t width = attribute_width(a);
        if (shape->attributes[a]) {
            memcpy(shape->attributes[a] + index * width, bits, width * sizeof(float));
            bits += width;
        }
    }
}

static bool has_vertex_at(const Shape *shape, size_t index, const Vertex *vertex) {
    Vertex held = get_vertex(shape, index);
    return memcmp(held.bits, vertex->bits, held.count * sizeof(uint32_t)) == 0;
}

static uint64_t hash_vertex(const Vertex *vertex) {
    uint64_t hash = 0;
    for (size_t i = 0; i < vertex->count; i++) {
        hash = (hash ^ (hash >> 32) ^ vertex->bits[i]) * UINT64_C(0x9E3779B97F4A7C15);
    }
    return hash;
}

void shape_weld(Shape *shape) {
    unsigned slot_bits = g_bit_storage(shape->vertex_count) + 1;
    size_t slot_count = (size_t)1 << slot_bits;
    uint32_t *slots = g_new0(uint32_t, slot_count); // a kept vertex's index, plus 1
    uint32_t *new_index = g_new0(uint32_t, shape->vertex_count);
    uint32_t kept = 0;
    for (size_t i = 0; i < shape->vertex_count; i++) {
        Vertex vertex = get_vertex(shape, i);
        size_t slot = hash_vertex(&vertex) >> (64 - slot_bits);
        while (slots[slot] && !has_vertex_at(shape, slots[slot] - 1, &vertex)) {
            slot = (slot + 1) & (slot_count - 1);
        }
        if (!slots[slot]) {
            set_vertex(shape, kept, &vertex);
            slots[slot] = ++kept;
        }
        new_index[i] = slots[slot] - 1;
    }
    for (size_t i = 0; i < shape->index_count; i++) {
        shape->indices[i] = new_index[shape->indices[i]];
    }
    shape->vertex_count = kept;
    g_free(slots);
    g_free(new_index);
}

// A `points` node has no indices.
static void expand_indices(Shape *shape) {
    Shape expanded = {.kind = shape->kind, .vertex_count = shape->index_count};
    for (Attribute a = 0; a < ATTRIBUTE_COUNT; a++) {
        if (shape->attributes[a]) {
            expanded.attributes[a] = g_new0(float, shape->index_count *attribute_width(a));
        }
    }
    for (size_t i = 0; i < shape->index_count; i++) {
        Vertex vertex = get_vertex(shape, shape->indices[i]);
        set_vertex(&expanded, i, &vertex);
    }
    shape_clear(shape);
    *shape = expanded;
}

static bool is_fraction(Attribute attribute) {
    return attribute == ATTRIBUTE_COLORS || attribute == ATTRIBUTE_OPACITIES;
}

// Exporters leave not-a-number in the normals and UVs of degenerate triangles.
static void mend_attribute(Attribute attribute, float *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        values[i] = fabsf(values[i]) < LIMIT_MAGNITUDE ? values[i] : 0;
        if (is_fraction(attribute)) {
            values[i] = CLAMP(values[i], 0, 1);
        }
    }
    for (size_t i = 0; attribute == ATTRIBUTE_NORMALS && i < count; i += 3) {
        Vec3 normal = vec3_unit(vec3_from_floats(values + i));
        for (size_t axis = 0; axis < 3; axis++) {
            values[i + axis] = (float)normal.at[axis];
        }
    }
}

// Scanners write not-a-number, or the largest float, where they saw nothing.
static void mend_positions(Model *model, float *positions, size_t count) {
    bool any_lost = false;
    for (size_t i = 0; i < count; i++) {
        if (!(fabsf(positions[i]) <= LIMIT_MAGNITUDE)) {
            positions[i] = NAN;
            any_lost = true;
        }
    }
    if (any_lost) {
        model_warn(model, "some positions are not numbers or pass %g, and are not drawn",
                   LIMIT_MAGNITUDE);
    }
}

// NULL if eight bits would change a colour.
static uint8_t *colors_as_bytes(const float *colors, size_t count) {
    g_autofree uint8_t *bytes = g_malloc(count);
    for (size_t i = 0; i < count; i++) {
        bytes[i] = (uint8_t)lrintf(colors[i] * 255);
        if (fabsf(colors[i] * 255 - bytes[i]) > 1e-3F) {
            return NULL;
        }
    }
    return g_steal_pointer(&bytes);
}

void shape_put_array(Model *model, GString *fields, const char *key, const char *type, void *data,
                     size_t size) {
    g_autoptr(GBytes) bytes = g_bytes_new_take(g_realloc(data, size), size);
    DigestName name = model_add_asset(model, bytes);
    json_open_object(fields, key);
    json_put_string(fields, "asset", name.text);
    json_put_string(fields, "type", type);
    json_close_object(fields);
}

static void put_attribute(Model *model, GString *fields, Shape *shape, Attribute attribute) {
    static const char *const KEYS[ATTRIBUTE_COUNT] = {"positions", "normals", "colors",
                                                      "uvs",       "uvs2",    "opacities"};
    g_autofree float *values = g_steal_pointer(&shape->attributes[attribute]);
    size_t count = shape->vertex_count * attribute_width(attribute);
    if (attribute == ATTRIBUTE_POSITIONS) {
        mend_positions(model, values, count);
    } else {
        mend_attribute(attribute, values, count);
    }
    uint8_t *bytes = is_fraction(attribute) ? colors_as_bytes(values, count) : NULL;
    if (bytes) {
        shape_put_array(model, fields, KEYS[attribute], "u8", bytes, count);
    } else {
        shape_put_array(model, fields, KEYS[attribute], "f32", g_steal_pointer(&values),
                        count * sizeof(float));
    }
}

size_t shape_add(Shape *shape, Model *model, size_t parent, const char *name,
                 const GString *fields) {
    static const char *const TYPES[] = {
        [SHAPE_POINTS] = "points", [SHAPE_LINES] = "lines", [SHAPE_MESH] = "mesh"};
    if (shape->kind == SHAPE_POINTS && shape->indices) {
        expand_indices(shape);
    }
    g_autoptr(GString) all = g_string_new(NULL);
    for (Attribute a = 0; a < ATTRIBUTE_COUNT; a++) {
        bool applies = shape->kind == SHAPE_MESH || a == ATTRIBUTE_POSITIONS || is_fraction(a);
        if (applies && shape->attributes[a]) {
            put_attribute(model, all, shape, a);
        }
    }
    if (shape->indices) {
        shape_put_array(model, all, "indices", "u32", g_steal_pointer(&shape->indices),
                        shape->index_count * sizeof(uint32_t));
    }
    fields_append(all, fields);
    size_t node = model_add(model, TYPES[shape->kind], parent, name, all);
    shape_clear(shape);
    return node;
}

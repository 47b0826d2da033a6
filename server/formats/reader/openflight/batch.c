#include "formats/reader/openflight/batch.h"

#include <string.h>

#include "base/json_writer.h"
#include "base/limits.h"

// A shape that is this many times its own size from the origin gets an origin of its own.
enum { FAR_SIZES = 16 };
// Offsets in a material's values.
enum {
    AMBIENT_AT = 0,
    DIFFUSE_AT = 12,
    SPECULAR_AT = 24,
    EMISSIVE_AT = 36,
    SHININESS_AT = 48,
    ALPHA_AT = 52,
};

struct Batch {
    Look look; // first, so that a batch is its own key
    FlightVertices corners;
    LIST(uint32_t) sizes;
};

static guint hash_look(const void *key) {
    const Look *look = key;
    return g_direct_hash(look->material) * 31 + g_direct_hash(look->texture) +
           (guint)(look->opacity * UINT16_MAX);
}

static gboolean looks_agree(const void *first, const void *second) {
    const Look *a = first, *b = second;
    return a->kind == b->kind && a->material == b->material && a->texture == b->texture &&
           a->opacity == b->opacity && a->is_lit == b->is_lit && a->has_normals == b->has_normals &&
           a->is_two_sided == b->is_two_sided && a->is_hidden == b->is_hidden;
}

Batch *batches_get(Batches *batches, const Look *look) {
    if (!batches->by_look) {
        batches->by_look = g_hash_table_new_full(hash_look, looks_agree, g_free, NULL);
    }
    Batch *batch = g_hash_table_lookup(batches->by_look, look);
    if (!batch) {
        batch = g_memdup2(&(Batch){*look}, sizeof *batch);
        g_hash_table_add(batches->by_look, batch);
        list_push(&batches->list, batch);
    }
    return batch;
}

void batch_add(Batch *batch, const FlightVertex *corners, size_t count) {
    for (size_t i = 0; i < count; i++) {
        list_push(&batch->corners, corners[i]);
    }
    list_push(&batch->sizes, (uint32_t)count);
}

// Terrain is often placed on a map or a globe, where floats would lose its detail.
static Vec3 choose_origin(const Batch *batch) {
    Box box = BOX_EMPTY;
    LIST_EACH (corner, &batch->corners) {
        box_add_point(&box, corner->position);
    }
    double distance = vec3_length(box_center(&box));
    bool is_far = distance > FAR_SIZES * vec3_length(box_size(&box)) && distance < LIMIT_MAGNITUDE;
    return is_far ? box_center(&box) : VEC3(0, 0, 0);
}

static bool has_one_color(const Batch *batch) {
    const float *first = batch->corners.items[0].color;
    LIST_EACH (corner, &batch->corners) {
        const float *color = corner->color;
        if (color[0] != first[0] || color[1] != first[1] || color[2] != first[2]) {
            return false;
        }
    }
    return true;
}

static float *gather(const Batch *batch, Attribute attribute, size_t member_offset) {
    size_t width = attribute_width(attribute);
    float *values = g_new(float, width * batch->corners.count);
    for (size_t i = 0; i < batch->corners.count; i++) {
        memcpy(values + i * width, (const char *)&batch->corners.items[i] + member_offset,
               width * sizeof(float));
    }
    return values;
}

static Shape shape_of(const Batch *batch, Vec3 origin, bool with_colors) {
    size_t count = batch->corners.count;
    Shape shape = {batch->look.kind, count, count, .indices = g_new(uint32_t, count)};
    float *positions = shape.attributes[ATTRIBUTE_POSITIONS] = g_new(float, 3 * count);
    for (size_t i = 0; i < count; i++) {
        shape.indices[i] = (uint32_t)i;
        vec3_narrow(vec3_sub(batch->corners.items[i].position, origin), positions + 3 * i);
    }
    if (batch->look.has_normals) {
        shape.attributes[ATTRIBUTE_NORMALS] =
            gather(batch, ATTRIBUTE_NORMALS, offsetof(FlightVertex, normal));
    }
    if (with_colors) {
        shape.attributes[ATTRIBUTE_COLORS] =
            gather(batch, ATTRIBUTE_COLORS, offsetof(FlightVertex, color));
    }
    if (batch->look.texture) {
        shape.attributes[ATTRIBUTE_UVS] = gather(batch, ATTRIBUTE_UVS, offsetof(FlightVertex, uv));
    }
    shape_weld(&shape);
    return shape;
}

// Not-a-number gives 0.
static double fraction(double value) {
    return lesser(1, greater(0, value));
}

static void put_product(GString *fields, const char *key, Vec3 a, Vec3 b) {
    double rgb[3] = {fraction(a.x * b.x), fraction(a.y * b.y), fraction(a.z * b.z)};
    fields_put_color(fields, key, rgb);
}

static void put_material(Record values, const Vec3 *color, GString *fields) {
    put_product(fields, "color", record_floats(values, DIFFUSE_AT), color ? *color : COLOR_WHITE);
    // Vertex colours would not tint it, as they do its default.
    if (color) {
        put_product(fields, "ambient", record_floats(values, AMBIENT_AT), *color);
    }
    put_product(fields, "emissive", record_floats(values, EMISSIVE_AT), COLOR_WHITE);
    // An exponent under 1 would spread the highlight over the whole surface.
    double shininess = record_float(values, SHININESS_AT);
    if (shininess >= 1) {
        put_product(fields, "specular", record_floats(values, SPECULAR_AT), COLOR_WHITE);
        json_put_number(fields, "shininess", lesser(shininess, 128));
    }
}

// `color` is NULL where the vertices have their own.
static void put_look(const Look *look, const Vec3 *color, GString *fields) {
    double opacity = look->opacity;
    if (look->material) {
        g_autofree char *name = record_text(look->material->name, 0, SIZE_MAX);
        fields_put_material_name(fields, name);
        opacity *= fraction(record_float(look->material->values, ALPHA_AT));
    }
    if (look->material && look->is_lit) {
        put_material(look->material->values, color, fields);
    } else if (color) {
        fields_put_color(fields, "color", color->at);
    }
    if (look->texture) {
        flight_texture_put(look->texture, fields);
    }
    if (opacity < 1) {
        json_put_number(fields, "opacity", opacity);
    } else if (look->texture) {
        json_put_given_string(fields, "alpha_mode", look->texture->image.alpha_mode);
    }
    if (look->is_hidden) {
        json_put_bool(fields, "visible", false);
    }
}

static void put_surface(Batch *batch, Model *model, GString *fields) {
    json_put_string(fields, "shading", batch->look.is_lit ? "phong" : "unlit");
    json_put_string(fields, "cull", batch->look.is_two_sided ? "none" : "back");
    if (!batch->look.has_normals) {
        json_put_number(fields, "crease_angle", 0);
    }
    if (batch->corners.count > 3 * batch->sizes.count) {
        shape_put_array(model, fields, "face_sizes", "u32", g_steal_pointer(&batch->sizes.items),
                        batch->sizes.count * sizeof(uint32_t));
    }
}

static void add_shape(Batch *batch, Model *model, size_t parent, const char *name) {
    g_autoptr(GString) fields = g_string_new(NULL);
    Vec3 origin = choose_origin(batch);
    if (vec3_length(origin) > 0) {
        json_put_numbers(fields, "translation", origin.at, 3);
    }
    bool is_even = has_one_color(batch);
    Vec3 color = vec3_from_floats(batch->corners.items[0].color);
    put_look(&batch->look, is_even ? &color : NULL, fields);
    if (batch->look.kind == SHAPE_MESH) {
        put_surface(batch, model, fields);
    }
    g_auto(Shape) shape = shape_of(batch, origin, !is_even);
    shape_add(&shape, model, parent, name, fields);
}

void batches_flush(Batches *batches, Flight *flight, size_t parent, const char *name) {
    LIST_EACH (batch, &batches->list) {
        if ((*batch)->corners.items) {
            add_shape(*batch, flight->model, parent, name);
            flight->has_shapes = true;
        }
        list_free(&(*batch)->corners);
        list_free(&(*batch)->sizes);
    }
    list_free(&batches->list);
    g_clear_pointer(&batches->by_look, g_hash_table_unref);
}

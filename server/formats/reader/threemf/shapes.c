// Turns an object's facets into a shape for each appearance.

#include <string.h>

#include "base/json_writer.h"
#include "formats/reader/shape.h"
#include "formats/reader/threemf/threemf.h"

// What the facets of one shape have in common.
typedef struct {
    const PropertyGroup *group;
    uint32_t detail; // a material's index, a colour's alpha as a byte, or with no group a filament
} Look;

typedef struct {
    Look look;                     // first, so that it is its own key
    LIST(float) positions, extras; // for each corner; the extras are colours or UVs
} Batch;

static guint hash_look(const void *key) {
    const Look *look = key;
    return g_direct_hash(look->group) * 31 + look->detail;
}

static gboolean are_same_look(const void *a, const void *b) {
    const Look *first = a, *second = b;
    return first->group == second->group && first->detail == second->detail;
}

static void free_batch(void *data) {
    Batch *batch = data;
    list_free(&batch->positions);
    list_free(&batch->extras);
    g_free(batch);
}

static const PropertyGroup *find_group(const ModelPart *part, uint32_t id) {
    return g_hash_table_lookup(part->groups, GUINT_TO_POINTER(id));
}

// The group whose properties the facet's indices then name. NULL if they name none.
static const PropertyGroup *resolve(const ModelPart *part, Facet *facet) {
    const PropertyGroup *group = find_group(part, facet->group);
    if (group && group->kind == GROUP_LAYERS) {
        for (size_t i = 0; i < 3; i++) {
            uint32_t index = facet->properties[i];
            facet->properties[i] =
                index < group->base_indices.count ? group->base_indices.items[index] : NO_INDEX;
        }
        group = find_group(part, group->base);
    }
    for (size_t i = 0; group && i < 3; i++) {
        group = facet->properties[i] < group->properties.count ? group : NULL;
    }
    return group;
}

static Look look_of(const ThreeMf *package, const ModelPart *part, Facet *facet) {
    if (facet->filament > 0 || facet->group == NO_INDEX) {
        return (Look){NULL, facet->filament};
    }
    const PropertyGroup *group = resolve(part, facet);
    if (!group) {
        model_warn(package->model, "colours that the resource %u does not define are left out",
                   facet->group);
        return (Look){0};
    }
    if (group->kind != GROUP_COLORS) {
        return (Look){group, group->kind == GROUP_MATERIALS ? facet->properties[0] : 0};
    }
    float alpha = group->properties.items[facet->properties[0]].values[3];
    for (size_t i = 1; i < 3; i++) {
        if (group->properties.items[facet->properties[i]].values[3] != alpha) {
            model_warn(package->model, "a triangle takes the alpha of its first corner");
        }
    }
    return (Look){group, (uint32_t)lrintf(alpha * UINT8_MAX)};
}

static void add_facet(Batch *batch, const PrintObject *object, const Facet *facet) {
    const PropertyGroup *group = batch->look.group;
    for (size_t corner = 0; corner < 3; corner++) {
        const float *position = object->positions.items + 3 * (size_t)facet->vertices[corner];
        const float *values =
            group ? group->properties.items[facet->properties[corner]].values : NULL;
        for (size_t i = 0; i < 3; i++) {
            list_push(&batch->positions, position[i]);
        }
        for (size_t i = 0; group && group->kind == GROUP_COLORS && i < 3; i++) {
            list_push(&batch->extras, values[i]);
        }
        if (group && group->kind == GROUP_UVS) {
            list_push(&batch->extras, values[0]);
            list_push(&batch->extras, 1 - values[1]);
        }
    }
}

static void put_texture(const ThreeMf *package, const PropertyGroup *texture, GString *fields) {
    static const char *const WRAP_KEYS[] = {"wrap_u", "wrap_v"};
    Error error = {.message = "no resource defines it"};
    g_autoptr(GBytes) bytes =
        texture && texture->path ? threemf_extract(package, texture->path, &error) : NULL;
    if (!bytes) {
        model_warn(package->model, "a texture is left out: %s", error.message);
        return;
    }
    const char *asset = model_add_image(package->model, bytes, texture->path);
    if (!asset) {
        return;
    }
    json_open_object(fields, "texture");
    json_put_string(fields, "asset", asset);
    for (size_t i = 0; i < 2; i++) {
        const char *tiling = texture->tiling[i];
        if (tiling && strcmp(tiling, "wrap") != 0) {
            json_put_string(fields, WRAP_KEYS[i],
                            strcmp(tiling, "mirror") == 0 ? "mirror" : "clamp");
        }
    }
    if (texture->is_nearest) {
        json_put_string(fields, "filter", "nearest");
    }
    json_close_object(fields);
}

static bool has_one_color(const Batch *batch) {
    for (size_t i = 3; i < batch->extras.count; i++) {
        if (batch->extras.items[i] != batch->extras.items[i - 3]) {
            return false;
        }
    }
    return true;
}

// Some programs write an alpha of 0 where they have none, and nobody means to be invisible.
static void put_paint(GString *fields, Vec3 color, double alpha) {
    fields_put_color(fields, "color", color.at);
    if (alpha > 0 && alpha < 1) {
        json_put_number(fields, "opacity", alpha);
    }
}

// Moves the batch's extras to the shape, if it needs them.
static void put_look(const ThreeMf *package, const ModelPart *part, Batch *batch, Shape *shape,
                     GString *fields) {
    const PropertyGroup *group = batch->look.group;
    const Vec3 white = VEC3(1, 1, 1); // or a filament's colour would be inherited
    if (!group) {
        threemf_put_filament(package, batch->look.detail, fields);
    } else if (group->kind == GROUP_MATERIALS) {
        const Property *material = &group->properties.items[batch->look.detail];
        put_paint(fields, vec3_from_floats(material->values), material->values[3]);
        fields_put_material_name(fields, material->name);
    } else if (group->kind == GROUP_UVS) {
        put_paint(fields, white, 1);
        put_texture(package, find_group(part, group->base), fields);
        shape->attributes[ATTRIBUTE_UVS] = g_steal_pointer(&batch->extras.items);
    } else if (has_one_color(batch)) {
        put_paint(fields, vec3_from_floats(batch->extras.items), batch->look.detail / 255.0);
    } else {
        put_paint(fields, white, batch->look.detail / 255.0);
        shape->attributes[ATTRIBUTE_COLORS] = g_steal_pointer(&batch->extras.items);
    }
}

static void add_batch(const ThreeMf *package, const ModelPart *part, Batch *batch, const char *name,
                      size_t parent) {
    size_t count = batch->positions.count / 3;
    Shape shape = {SHAPE_MESH,
                   count,
                   count,
                   {g_steal_pointer(&batch->positions.items)},
                   g_new(uint32_t, count)};
    for (size_t i = 0; i < count; i++) {
        shape.indices[i] = (uint32_t)i;
    }
    g_autoptr(GString) fields = g_string_new(NULL);
    put_look(package, part, batch, &shape, fields);
    shape_weld(&shape);
    shape_add(&shape, package->model, parent, name, fields);
}

void threemf_add_shapes(const ThreeMf *package, const ModelPart *part, const PrintObject *object,
                        size_t first_facet, size_t end_facet, size_t parent) {
    g_autoptr(GHashTable) by_look = g_hash_table_new(hash_look, are_same_look);
    g_autoptr(GPtrArray) batches = g_ptr_array_new_with_free_func(free_batch);
    for (size_t i = first_facet; i < end_facet; i++) {
        Facet facet = object->facets.items[i];
        Look look = look_of(package, part, &facet);
        Batch *batch = g_hash_table_lookup(by_look, &look);
        if (!batch) {
            batch = g_memdup2(&(Batch){look}, sizeof *batch);
            g_hash_table_add(by_look, batch);
            g_ptr_array_add(batches, batch);
        }
        add_facet(batch, object, &facet);
    }
    for (size_t i = 0; i < batches->len; i++) {
        add_batch(package, part, batches->pdata[i], object->name, parent);
    }
}

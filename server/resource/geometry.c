#include "resource/geometry.h"

static void clear_geometry(void *self) {
    Geometry *geometry = self;
    for (int role = 0; role < ARRAY_ROLE_COUNT; role++) {
        resource_release(geometry->borrowed[role]);
        g_free(geometry->owned[role]);
    }
    mesh_tree_free(geometry->tree);
    packed_mesh_free(geometry->packed);
    pthread_mutex_destroy(&geometry->tree_lock);
    pthread_mutex_destroy(&geometry->packed_lock);
}

static const ResourceKind GEOMETRY = {sizeof(Geometry), clear_geometry};

static void *own(Geometry *geometry, int role, size_t count, size_t size) {
    resource_charge(geometry, count * size);
    return geometry->owned[role] = g_malloc_n(count, size);
}

// The array's own bytes, if they can be used as they are.
static const void *borrow(Geometry *geometry, int role, const Array *array, NumberType type) {
    if (array->slice.type != type || array->slice.offset % number_size(type) != 0) {
        return NULL;
    }
    geometry->borrowed[role] = resource_retain(array);
    return array->data;
}

// Scanners write the largest float for "no data", which must become a number that is skipped.
static bool has_huge_value(const Array *array) {
    for (size_t i = 0; i < array_count(array); i++) {
        if (fabs(array_at(array, i)) > LIMIT_MAGNITUDE) {
            return true;
        }
    }
    return false;
}

static const float *as_floats(Geometry *geometry, int role, const Array *array, Vec3 origin) {
    if (!array) {
        return NULL;
    }
    bool unchanged = vec3_length(origin) == 0 && !has_huge_value(array);
    const float *borrowed = unchanged ? borrow(geometry, role, array, NUMBER_F32) : NULL;
    if (borrowed) {
        return borrowed;
    }
    float *floats = own(geometry, role, array_count(array), sizeof(float));
    for (size_t i = 0; i < array_count(array); i++) {
        double value = array_at(array, i) - origin.at[i % 3];
        floats[i] = fabs(value) <= LIMIT_MAGNITUDE ? (float)value : NAN;
    }
    return floats;
}

static const uint8_t *as_colors(Geometry *geometry, const Array *array) {
    const uint8_t *borrowed = array ? borrow(geometry, ARRAY_COLORS, array, NUMBER_U8) : NULL;
    if (!array || borrowed) {
        return borrowed;
    }
    uint8_t *bytes = own(geometry, ARRAY_COLORS, array_count(array), 1);
    for (size_t i = 0; i < array_count(array); i++) {
        bytes[i] = (uint8_t)(lesser(1, greater(0, array_at(array, i))) * UINT8_MAX + 0.5);
    }
    return bytes;
}

static void set_elements(Geometry *geometry, const Array *array, bool strip) {
    Mesh *mesh = &geometry->mesh;
    size_t count = array ? array_count(array) : mesh->vertex_count;
    mesh->element_count = strip ? MAX(count, 1) - 1 : count / mesh->topology;
    mesh->indices = array && !strip ? borrow(geometry, ARRAY_INDICES, array, NUMBER_U32) : NULL;
    if (mesh->indices || (!array && !strip)) {
        return;
    }
    size_t corners = mesh->element_count * mesh->topology;
    uint32_t *indices = own(geometry, ARRAY_INDICES, corners, sizeof(uint32_t));
    for (size_t corner = 0; corner < corners; corner++) {
        size_t at = strip ? (corner + 1) / 2 : corner;
        indices[corner] = array ? (uint32_t)array_at(array, at) : (uint32_t)at;
    }
    mesh->indices = indices;
}

// Zero, unless the points lie far from it for their spread.
static Vec3 choose_origin(const Array *positions) {
    Box bounds = BOX_EMPTY;
    for (size_t i = 0; i + 2 < array_count(positions); i += 3) {
        Vec3 point =
            VEC3(array_at(positions, i), array_at(positions, i + 1), array_at(positions, i + 2));
        if (vec3_length(point) <= LIMIT_MAGNITUDE) {
            box_add_point(&bounds, point);
        }
    }
    Vec3 center = box_center(&bounds);
    bool far = !box_is_empty(&bounds) && vec3_length(center) > 64 * vec3_length(box_size(&bounds));
    return far ? center : VEC3(0, 0, 0);
}

static Geometry *finish(Geometry *geometry) {
    geometry->bounds = mesh_bounds(&geometry->mesh, NULL, &geometry->elements);
    pthread_mutex_init(&geometry->tree_lock, NULL);
    pthread_mutex_init(&geometry->packed_lock, NULL);
    return geometry;
}

Geometry *geometry_from_arrays(Resources *resources, const GeometrySource *source) {
    const Array *const *arrays = source->arrays;
    bool creased = source->topology == TOPOLOGY_TRIANGLES && !arrays[ARRAY_NORMALS];
    struct {
        Digest digests[ARRAY_ROLE_COUNT];
        uint8_t types[ARRAY_ROLE_COUNT], topology, strip, padding;
        double crease_degrees;
    } key = {.topology = source->topology,
             .strip = source->strip,
             .crease_degrees = creased ? source->crease_degrees : 0};
    for (int role = 0; role < ARRAY_ROLE_COUNT; role++) {
        if (arrays[role]) {
            key.digests[role] = arrays[role]->digest;
            key.types[role] = arrays[role]->slice.type;
        }
    }
    Geometry *geometry = resource_find(resources, &GEOMETRY, &key, sizeof key);
    if (geometry) {
        return geometry;
    }
    geometry = resource_add(resources, &GEOMETRY, &key, sizeof key);
    geometry->crease_degrees = key.crease_degrees;
    geometry->origin = choose_origin(arrays[ARRAY_POSITIONS]);
    geometry->mesh = (Mesh){
        .topology = source->topology,
        .vertex_count = array_count(arrays[ARRAY_POSITIONS]) / 3,
        .positions =
            as_floats(geometry, ARRAY_POSITIONS, arrays[ARRAY_POSITIONS], geometry->origin),
        .normals = as_floats(geometry, ARRAY_NORMALS, arrays[ARRAY_NORMALS], VEC3(0, 0, 0)),
        .uvs = as_floats(geometry, ARRAY_UVS, arrays[ARRAY_UVS], VEC3(0, 0, 0)),
        .colors = as_colors(geometry, arrays[ARRAY_COLORS]),
    };
    set_elements(geometry, arrays[ARRAY_INDICES], source->strip);
    return finish(geometry);
}

Geometry *geometry_from_primitive(Resources *resources, const Primitive *primitive) {
    Geometry *geometry = resource_find(resources, &GEOMETRY, primitive, sizeof *primitive);
    if (geometry) {
        return geometry;
    }
    geometry = resource_add(resources, &GEOMETRY, primitive, sizeof *primitive);
    Mesh mesh = geometry->mesh = primitive_build(primitive);
    geometry->owned[ARRAY_POSITIONS] = (void *)mesh.positions;
    geometry->owned[ARRAY_NORMALS] = (void *)mesh.normals;
    geometry->owned[ARRAY_UVS] = (void *)mesh.uvs;
    geometry->owned[ARRAY_INDICES] = (void *)mesh.indices;
    resource_charge(geometry, mesh.vertex_count * vertex_size(vertex_format_of(&mesh)) +
                                  mesh.element_count * 3 * sizeof(uint32_t));
    return finish(geometry);
}

const MeshTree *geometry_tree(Geometry *geometry) {
    pthread_mutex_lock(&geometry->tree_lock);
    if (!geometry->tree) {
        geometry->tree = mesh_tree_new(&geometry->mesh, &geometry->bounds);
        resource_charge(geometry, mesh_tree_bytes(geometry->tree));
    }
    pthread_mutex_unlock(&geometry->tree_lock);
    return geometry->tree;
}

static void pack_once(Geometry *geometry) {
    if (!geometry->packed) {
        geometry->packed = mesh_pack(&geometry->mesh, geometry->crease_degrees);
    }
}

void geometry_prepare_packed(Geometry *geometry) {
    pthread_mutex_lock(&geometry->packed_lock);
    pack_once(geometry);
    pthread_mutex_unlock(&geometry->packed_lock);
}

PackedMesh *geometry_take_packed(Geometry *geometry) {
    pthread_mutex_lock(&geometry->packed_lock);
    pack_once(geometry);
    PackedMesh *packed = g_steal_pointer(&geometry->packed);
    pthread_mutex_unlock(&geometry->packed_lock);
    return packed;
}

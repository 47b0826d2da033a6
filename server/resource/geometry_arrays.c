#include "geometry/polygon.h"
#include "resource/geometry_making.h"

static const ResourceKind FROM_ARRAYS = {sizeof(Geometry), geometry_clear};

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

static const uint8_t *as_colors(Geometry *geometry, int role, const Array *array) {
    const uint8_t *borrowed = array ? borrow(geometry, role, array, NUMBER_U8) : NULL;
    if (!array || borrowed) {
        return borrowed;
    }
    uint8_t *bytes = own(geometry, role, array_count(array), 1);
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

static void set_polygons(Geometry *geometry, const Array *array, const Array *sizes) {
    Mesh *mesh = &geometry->mesh;
    size_t most = (array ? array_count(array) : mesh->vertex_count) - 2 * array_count(sizes);
    uint32_t *indices = own(geometry, ARRAY_INDICES, most * 3, sizeof(uint32_t));
    uint32_t *faces = own(geometry, ARRAY_FACE_SIZES, most, sizeof(uint32_t));
    geometry->edges = g_malloc(most);
    resource_charge(geometry, most);

    g_autoptr(PolygonCutter) cutter = polygon_cutter_new(mesh->positions);
    g_autofree uint32_t *vertices = g_new(uint32_t, sizes->largest);
    for (size_t face = 0, at = 0; face < array_count(sizes); face++) {
        size_t size = (size_t)array_at(sizes, face);
        for (size_t i = 0; i < size; i++, at++) {
            vertices[i] = array ? (uint32_t)array_at(array, at) : (uint32_t)at;
        }
        CutTriangles into = {indices + mesh->element_count * 3,
                             geometry->edges + mesh->element_count};
        for (size_t made = polygon_cut(cutter, vertices, size, into); made > 0; made--) {
            faces[mesh->element_count++] = (uint32_t)face;
        }
    }
    mesh->indices = indices;
    mesh->faces = faces;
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

Geometry *geometry_from_arrays(Resources *resources, const GeometrySource *source) {
    const Array *const *arrays = source->arrays;
    bool creased = source->topology == TOPOLOGY_TRIANGLES && !arrays[ARRAY_NORMALS];
    struct {
        Digest digests[ARRAY_ROLE_COUNT];
        uint8_t types[ARRAY_ROLE_COUNT], topology, strip, padding[8 - (ARRAY_ROLE_COUNT + 2) % 8];
        double crease_degrees;
    } key = {.topology = source->topology,
             .strip = source->strip,
             .crease_degrees = creased ? source->crease_degrees : 0};
    _Static_assert(offsetof(__typeof__(key), padding) % 8 + sizeof key.padding == 8,
                   "it is hashed");
    for (int role = 0; role < ARRAY_ROLE_COUNT; role++) {
        if (arrays[role]) {
            key.digests[role] = arrays[role]->digest;
            key.types[role] = arrays[role]->slice.type;
        }
    }
    Geometry *geometry = resource_find(resources, &FROM_ARRAYS, &key, sizeof key);
    if (geometry) {
        return geometry;
    }
    geometry = resource_add(resources, &FROM_ARRAYS, &key, sizeof key);
    geometry->crease_degrees = key.crease_degrees;
    geometry->origin = choose_origin(arrays[ARRAY_POSITIONS]);
    geometry->mesh = (Mesh){
        .topology = source->topology,
        .vertex_count = array_count(arrays[ARRAY_POSITIONS]) / 3,
        .positions =
            as_floats(geometry, ARRAY_POSITIONS, arrays[ARRAY_POSITIONS], geometry->origin),
        .normals = as_floats(geometry, ARRAY_NORMALS, arrays[ARRAY_NORMALS], VEC3(0, 0, 0)),
        .uvs = as_floats(geometry, ARRAY_UVS, arrays[ARRAY_UVS], VEC3(0, 0, 0)),
        .uvs2 = as_floats(geometry, ARRAY_UVS2, arrays[ARRAY_UVS2], VEC3(0, 0, 0)),
        .colors = as_colors(geometry, ARRAY_COLORS, arrays[ARRAY_COLORS]),
        .opacities = as_colors(geometry, ARRAY_OPACITIES, arrays[ARRAY_OPACITIES]),
        .face_colors = as_colors(geometry, ARRAY_FACE_COLORS, arrays[ARRAY_FACE_COLORS]),
    };
    if (arrays[ARRAY_FACE_SIZES]) {
        set_polygons(geometry, arrays[ARRAY_INDICES], arrays[ARRAY_FACE_SIZES]);
    } else {
        set_elements(geometry, arrays[ARRAY_INDICES], source->strip);
    }
    return geometry_finish(geometry);
}

#include "resource/geometry_deformed.h"

#include "resource/geometry_making.h"

// A rig's arrays as plain floats and integers. Each pose holds it, and so hands it on to the next.
typedef struct {
    Resource resource;
    Rig rig;
    const Array *arrays[RIG_ROLE_COUNT];
    void *converted[RIG_ROLE_COUNT];
} HeldRig;

static void clear_rig(void *self) {
    HeldRig *held = self;
    for (int role = 0; role < RIG_ROLE_COUNT; role++) {
        resource_release(held->arrays[role]);
        g_free(held->converted[role]);
    }
}

static const ResourceKind RIG = {sizeof(HeldRig), clear_rig};
static const ResourceKind DEFORMED = {sizeof(Geometry), geometry_clear};

// `type` is NUMBER_F32 or NUMBER_U32.
static const void *hold(HeldRig *held, const RigSource *source, int role, NumberType type) {
    const Array *array = held->arrays[role] = resource_retain(source->arrays[role]);
    if (!array || (array->slice.type == type && array->slice.offset % number_size(type) == 0)) {
        return array ? array->data : NULL;
    }
    void *numbers = held->converted[role] = g_malloc_n(array_count(array), number_size(type));
    resource_charge(held, array_count(array) * number_size(type));
    for (size_t i = 0; i < array_count(array); i++) {
        double number = array_at(array, i);
        if (type == NUMBER_U32) {
            ((uint32_t *)numbers)[i] = (uint32_t)number;
        } else {
            ((float *)numbers)[i] = fabs(number) <= LIMIT_MAGNITUDE ? (float)number : NAN;
        }
    }
    return numbers;
}

static HeldRig *rig_get(Resources *resources, const RigSource *source) {
    HeldRig *held = resource_find(resources, &RIG, source, sizeof *source);
    if (!held) {
        held = resource_add(resources, &RIG, source, sizeof *source);
        held->rig = (Rig){hold(held, source, RIG_MORPH_POSITIONS, NUMBER_F32),
                          hold(held, source, RIG_MORPH_NORMALS, NUMBER_F32),
                          hold(held, source, RIG_JOINT_INDICES, NUMBER_U32),
                          hold(held, source, RIG_JOINT_WEIGHTS, NUMBER_F32)};
    }
    return held;
}

static void append(GString *key, const void *bytes, size_t size) {
    if (size > 0) {
        g_string_append_len(key, bytes, (gssize)size);
    }
}

// From content alone, so that it can also give the order of drawing.
static GString *key_of(const Geometry *rest, const RigSource *source, const RigPose *pose) {
    GString *key = g_string_new(NULL);
    append(key, rest->resource.key, rest->resource.key_size);
    for (int role = 0; role < RIG_ROLE_COUNT; role++) {
        const Array *array = source->arrays[role];
        append(key, array ? &array->digest : &(Digest){0}, sizeof(Digest));
        g_string_append_c(key, array ? (char)array->slice.type : 0);
    }
    append(key, &pose->joints.count, sizeof pose->joints.count);
    append(key, pose->joints.items, pose->joints.count * sizeof(JointPose));
    append(key, pose->morph_weights.items, pose->morph_weights.count * sizeof(double));
    return key;
}

static float *copy_vectors(Geometry *geometry, int role, const float *vectors) {
    size_t size = vectors ? geometry->mesh.vertex_count * 3 * sizeof(float) : 0;
    resource_charge(geometry, size);
    return geometry->owned[role] = g_memdup2(vectors, size);
}

static void deform(Geometry *geometry, Geometry *rest, const RigSource *source,
                   const RigPose *pose) {
    HeldRig *held = rig_get(geometry->resource.owner, source);
    geometry->resource.chained = held;
    geometry->made_from = resource_retain(rest);
    geometry->crease_degrees = rest->crease_degrees;
    geometry->posed_at = g_get_monotonic_time();
    Mesh *mesh = &geometry->mesh;
    *mesh = rest->mesh;
    // Polygons stay cut as they were at rest.
    if (mesh->faces) {
        geometry->edges = g_memdup2(geometry_edges(rest), mesh->element_count);
        resource_charge(geometry, mesh->element_count);
    }
    Vertices vertices = {copy_vectors(geometry, ARRAY_POSITIONS, mesh->positions),
                         copy_vectors(geometry, ARRAY_NORMALS, mesh->normals), rest->origin};
    Rig rig = held->rig;
    rig.influences = array_count(source->arrays[RIG_JOINT_INDICES]) / mesh->vertex_count;
    deform_vertices(&vertices, mesh->vertex_count, &rig, pose);
    mesh->positions = vertices.positions;
    mesh->normals = vertices.normals;
    geometry->origin = vertices.origin;
}

Geometry *geometry_deformed(Resources *resources, Geometry *rest, const RigSource *source,
                            const RigPose *pose) {
    g_autoptr(GString) key = key_of(rest, source, pose);
    Geometry *geometry = resource_find(resources, &DEFORMED, key->str, key->len);
    if (geometry) {
        return geometry;
    }
    // Every instance of a mesh may have a pose of its own, which no edit was charged for.
    if (!resources_have_room(resources, rest->mesh.vertex_count * 6 * sizeof(float), &(Error){0})) {
        return resource_retain(rest);
    }
    geometry = resource_add(resources, &DEFORMED, key->str, key->len);
    deform(geometry, rest, source, pose);
    return geometry_finish(geometry);
}

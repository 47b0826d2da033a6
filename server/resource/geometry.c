#include "resource/geometry.h"

#include <xxhash.h>

#include "geometry/edges.h"
#include "geometry/shells.h"
#include "resource/demand.h"
#include "resource/geometry_making.h"

void geometry_clear(void *self) {
    Geometry *geometry = self;
    geometry_withdraw_order(geometry);
    for (int role = 0; role < ARRAY_ROLE_COUNT; role++) {
        resource_release(geometry->borrowed[role]);
        g_free(geometry->owned[role]);
    }
    g_free(geometry->in_whole);
    g_free(geometry->grouping.triangles);
    g_free(geometry->edges);
    shaded_mesh_clear(&geometry->shading);
    mesh_tree_free(geometry->tree);
    packed_mesh_free(geometry->packed);
    detail_free(geometry->detail);
    g_slist_free_full(geometry->lost_details, (GDestroyNotify)detail_free);
    pthread_mutex_destroy(&geometry->tree_lock);
    pthread_mutex_destroy(&geometry->packed_lock);
    resource_release(geometry->made_from);
}

Geometry *geometry_finish(Geometry *geometry) {
    geometry->whole = geometry->whole ? geometry->whole : geometry;
    geometry->order = geometry->resource.hash;
    geometry->bounds = mesh_bounds(&geometry->mesh, NULL, &geometry->elements);
    pthread_mutex_init(&geometry->tree_lock, NULL);
    pthread_mutex_init(&geometry->packed_lock, NULL);
    return geometry;
}

Geometry *geometry_finish_built(Geometry *geometry, Mesh mesh) {
    geometry->mesh = mesh;
    geometry->built = true;
    geometry->owned[ARRAY_POSITIONS] = (void *)mesh.positions;
    geometry->owned[ARRAY_NORMALS] = (void *)mesh.normals;
    geometry->owned[ARRAY_UVS] = (void *)mesh.uvs;
    geometry->owned[ARRAY_INDICES] = (void *)mesh.indices;
    resource_charge(geometry, built_mesh_bytes(&mesh));
    return geometry_finish(geometry);
}

static const ResourceKind PRIMITIVE = {sizeof(Geometry), geometry_clear};

Geometry *geometry_from_primitive(Resources *resources, const Primitive *primitive) {
    Geometry *geometry = resource_find(resources, &PRIMITIVE, primitive, sizeof *primitive);
    if (geometry) {
        return geometry;
    }
    geometry = resource_add(resources, &PRIMITIVE, primitive, sizeof *primitive);
    return geometry_finish_built(geometry, primitive_build(primitive));
}

Demand demand_of_primitive(Resources *resources, const Primitive *primitive) {
    Geometry *geometry = resource_find(resources, &PRIMITIVE, primitive, sizeof *primitive);
    if (geometry) {
        resource_release(geometry);
        return (Demand){0};
    }
    Mesh size = primitive_size(primitive);
    return (Demand){XXH3_64bits(primitive, sizeof *primitive), size.element_count,
                    sizeof(Geometry) + built_mesh_bytes(&size)};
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

static uint8_t *find_edges(Geometry *geometry) {
    size_t count = geometry->mesh.element_count;
    uint8_t *edges = g_malloc(count);
    resource_charge(geometry, count);
    const uint8_t *of_whole = geometry->in_whole ? geometry_edges(geometry->whole) : NULL;
    for (size_t i = 0; i < count; i++) {
        edges[i] = of_whole ? of_whole[geometry->in_whole[i]] : EDGES_ALL;
    }
    if (geometry->built) {
        edges_drop_coplanar(&geometry->mesh, edges);
    }
    return edges;
}

const uint8_t *geometry_edges(Geometry *geometry) {
    if (g_once_init_enter(&geometry->edges_once)) {
        // Polygons have had theirs since they were cut.
        if (!geometry->edges && geometry->mesh.topology == TOPOLOGY_TRIANGLES) {
            geometry->edges = find_edges(geometry);
        }
        g_once_init_leave(&geometry->edges_once, true);
    }
    return geometry->edges;
}

Measures geometry_measures(Geometry *geometry) {
    if (g_once_init_enter(&geometry->measures_once)) {
        geometry->measures =
            (Measures){mesh_area(&geometry->mesh, NULL), mesh_volume(&geometry->mesh)};
        g_once_init_leave(&geometry->measures_once, true);
    }
    return geometry->measures;
}

static bool bounds_solids(const Mesh *mesh) {
    enum { MOST_TRIANGLES = 250000 };
    if (mesh->topology != TOPOLOGY_TRIANGLES || mesh->element_count > MOST_TRIANGLES ||
        !edges_are_closed(mesh)) {
        return false;
    }
    g_auto(Shells) shells = shells_find(&(Sheet){mesh}, 1);
    bool outward = true;
    LIST_EACH (shell, &shells.list) {
        outward &= shell->volume > 0;
    }
    return outward;
}

bool geometry_is_solid(Geometry *geometry) {
    if (g_once_init_enter(&geometry->solid_once)) {
        geometry->is_solid = bounds_solids(&geometry->mesh);
        g_once_init_leave(&geometry->solid_once, true);
    }
    return geometry->is_solid;
}

static const ShadedMesh *shading_of(Geometry *whole) {
    if (g_once_init_enter(&whole->shading_once)) {
        whole->shading = normals_generate(&whole->mesh, whole->crease_degrees);
        resource_charge(whole, whole->shading.vertices.capacity * sizeof(ShadedVertex) +
                                   whole->mesh.element_count * 3 * sizeof(uint32_t));
        g_once_init_leave(&whole->shading_once, true);
    }
    return &whole->shading;
}

PackedMesh *geometry_pack(const Geometry *geometry) {
    const Mesh *mesh = &geometry->mesh;
    if (geometry->whole == geometry) {
        return mesh_pack(mesh, geometry->crease_degrees);
    }
    return mesh_lacks_normals(mesh)
               ? mesh_pack_used(mesh, shading_of(geometry->whole), geometry->in_whole)
               : mesh_pack_used(mesh, NULL, NULL);
}

static void pack_once(Geometry *geometry) {
    if (!geometry->packed) {
        geometry->packed = geometry_pack(geometry);
    }
}

void geometry_prepare_packed(Geometry *geometry) {
    pthread_mutex_lock(&geometry->packed_lock);
    if (!geometry->packed_was_taken) {
        pack_once(geometry);
    }
    pthread_mutex_unlock(&geometry->packed_lock);
}

PackedMesh *geometry_take_packed(Geometry *geometry) {
    pthread_mutex_lock(&geometry->packed_lock);
    pack_once(geometry);
    geometry->packed_was_taken = true;
    PackedMesh *packed = g_steal_pointer(&geometry->packed);
    pthread_mutex_unlock(&geometry->packed_lock);
    return packed;
}

#include "resource/caps.h"

#include <xxhash.h>

#include "geometry/mesh_builder.h"
#include "resource/geometry_making.h"

// When this much has been made, whatever has gone unused since the last such time is let go.
#define GENERATION_BYTES (16 * MIB)

struct CapStore {
    Resource resource;
    pthread_mutex_t lock;    // also makes finding and adding one step
    GHashTable *young, *old; // sets of references
    atomic_size_t made_bytes;
};

static GHashTable *generation_new(void) {
    return g_hash_table_new_full(NULL, NULL, (GDestroyNotify)resource_release, NULL);
}

static void clear_store(void *self) {
    CapStore *store = self;
    g_hash_table_unref(store->young);
    g_hash_table_unref(store->old);
    pthread_mutex_destroy(&store->lock);
}

static void clear_body(void *self) {
    solids_clear(&((Body *)self)->solids);
    geometry_clear(self);
}

static const ResourceKind STORE = {sizeof(CapStore), clear_store};
static const ResourceKind BODY = {sizeof(Body), clear_body};
static const ResourceKind CAP_MESH = {sizeof(CapMesh), geometry_clear};

CapStore *cap_store_get(Resources *resources) {
    CapStore *store = resource_find(resources, &STORE, "", 1);
    if (!store) {
        store = resource_add(resources, &STORE, "", 1);
        pthread_mutex_init(&store->lock, NULL);
        store->young = generation_new();
        store->old = generation_new();
    }
    resources_keep(resources, store);
    return store;
}

// A new reference, to one that may have yet to be filled in.
static void *obtain(CapStore *store, const ResourceKind *kind, const void *key, size_t size) {
    GHashTable *expired = NULL;
    pthread_mutex_lock(&store->lock);
    if (store->made_bytes > GENERATION_BYTES) {
        store->made_bytes = 0;
        expired = store->old;
        store->old = store->young;
        store->young = generation_new();
    }
    void *found = resource_find(store->resource.owner, kind, key, size);
    found = found ? found : resource_add(store->resource.owner, kind, key, size);
    g_hash_table_add(store->young, resource_retain(found));
    pthread_mutex_unlock(&store->lock);
    g_clear_pointer(&expired, g_hash_table_unref);
    return found;
}

static void finish(CapStore *store, Geometry *geometry, size_t bytes) {
    resource_charge(geometry, bytes);
    store->made_bytes += geometry->resource.bytes;
    geometry->built = true;
    // It seldom lasts long enough for coarser forms to pay.
    geometry->detail_is_ordered = true;
    geometry_finish(geometry);
}

static void make_body(CapStore *store, Body *body, Geometry *const *members, size_t count) {
    g_autofree Sheet *sheets = g_new(Sheet, count);
    body->geometry.origin = members[0]->origin;
    for (size_t i = 0; i < count; i++) {
        sheets[i] = (Sheet){&members[i]->mesh, vec3_sub(members[i]->origin, members[0]->origin)};
    }
    body->solids = solids_find(sheets, count);
    body->geometry.mesh = body->solids.mesh;
    finish(store, &body->geometry, solids_bytes(&body->solids));
}

Body *body_get(CapStore *store, Geometry *const *members, size_t count) {
    // By content and not by address, so that it need not keep the meshes alive.
    g_autofree uint64_t *key = g_new(uint64_t, count);
    for (size_t i = 0; i < count; i++) {
        const Mesh *mesh = &members[i]->mesh;
        key[i] = members[i]->order;
        if (members[i]->in_whole) {
            key[i] = XXH3_64bits_withSeed(members[i]->in_whole,
                                          mesh->element_count * sizeof(uint32_t), key[i]);
        }
    }
    Body *body = obtain(store, &BODY, key, count * sizeof *key);
    if (g_once_init_enter(&body->once)) {
        make_body(store, body, members, count);
        g_once_init_leave(&body->once, true);
    }
    return body;
}

bool geometry_is_closed(CapStore *store, Geometry *geometry) {
    if (geometry->closure == CLOSURE_UNKNOWN) {
        Body *body = body_get(store, &geometry, 1);
        geometry->closure = body->solids.is_complete ? CLOSURE_CLOSED : CLOSURE_OPEN;
        resource_release(body);
    }
    return geometry->closure == CLOSURE_CLOSED;
}

// What the vertices of a cap have besides their places. Each is empty if the mesh has none.
typedef struct {
    LIST(float) normals, uvs[2];
    LIST(uint8_t) colors, opacities;
} Looks;

static double corners_mean(const Mesh *mesh, size_t triangle, const uint8_t *values, size_t width) {
    double sum = 0;
    for (size_t corner = 0; corner < 3; corner++) {
        sum += values[mesh_vertex(mesh, triangle, corner) * width];
    }
    return sum / 3;
}

// One more vertex, like the middle of that triangle.
static void add_look(Looks *looks, const Mesh *mesh, size_t triangle) {
    for (size_t i = 0; i < 3 && (mesh->colors || mesh->face_colors); i++) {
        double own = mesh->colors ? corners_mean(mesh, triangle, mesh->colors + i, 3) : 255;
        double face =
            mesh->face_colors ? mesh->face_colors[mesh_face(mesh, triangle) * 3 + i] : 255;
        list_push(&looks->colors, (uint8_t)lround(own * face / 255));
    }
    if (mesh->opacities) {
        list_push(&looks->opacities,
                  (uint8_t)lround(corners_mean(mesh, triangle, mesh->opacities, 1)));
    }
    for (size_t set = 0; set < 2; set++) {
        const float *uvs = set ? mesh->uvs2 : mesh->uvs;
        for (size_t i = 0; uvs && i < 2; i++) {
            float mean = 0;
            for (size_t corner = 0; corner < 3; corner++) {
                mean += uvs[(size_t)mesh_vertex(mesh, triangle, corner) * 2 + i] / 3;
            }
            list_push(&looks->uvs[set], mean);
        }
    }
}

static void dress(Looks *looks, const CrossSection *section, const CapOrder *order,
                  const Solid *solid) {
    while (looks->normals.count < section->positions.count) {
        for (int axis = 0; axis < 3; axis++) {
            list_push(&looks->normals, axis == 2);
        }
        if (order->looks) {
            add_look(looks, order->looks, solid->sample.triangle);
        }
    }
}

static void make_cap(CapStore *store, CapMesh *cap, const CapOrder *order) {
    const Solids *solids = &order->body->solids;
    CrossSection section =
        cross_section_new(order->half, box_center(&order->body->geometry.bounds));
    Looks looks = {0};
    LIST_EACH (solid, &solids->list) {
        if (solid->sample.sheet == order->member) {
            cap->is_partial |= !cross_section_add(&section, solids, solid);
            dress(&looks, &section, order, solid);
        }
    }
    size_t triangles = cross_section_normalize(&section) ? section.indices.count / 3 : 0;
    void **owned = cap->geometry.owned;
    cap->frame = section.frame;
    cap->geometry.mesh = (Mesh){
        TOPOLOGY_TRIANGLES,
        section.positions.count / 3,
        triangles,
        .positions = owned[ARRAY_POSITIONS] = section.positions.items,
        .normals = owned[ARRAY_NORMALS] = looks.normals.items,
        .uvs = owned[ARRAY_UVS] = looks.uvs[0].items,
        .uvs2 = owned[ARRAY_UVS2] = looks.uvs[1].items,
        .colors = owned[ARRAY_COLORS] = looks.colors.items,
        .opacities = owned[ARRAY_OPACITIES] = looks.opacities.items,
        .indices = owned[ARRAY_INDICES] = section.indices.items,
    };
    finish(store, &cap->geometry, built_mesh_bytes(&cap->geometry.mesh));
}

CapMesh *cap_mesh_get(CapStore *store, const CapOrder *order) {
    const struct {
        uint64_t body;
        uint32_t member, has_looks;
        HalfSpace half;
    } key = {order->body->geometry.order, order->member, order->looks != NULL, order->half};
    CapMesh *cap = obtain(store, &CAP_MESH, &key, sizeof key);
    if (g_once_init_enter(&cap->once)) {
        make_cap(store, cap, order);
        g_once_init_leave(&cap->once, true);
    }
    return cap;
}

// Builds a geometry's detail in the background.
#include "resource/geometry_making.h"

// A mesh that a sensor replaces many times a second is gone before this has passed.
enum { PROBATION_US = 250000 };

// It may wait long behind others, so it does not keep its geometry alive.
typedef struct Commission {
    Geometry *geometry; // NULL once that has gone
    Pool *pool;
    int64_t start;
} Commission;

// Guards the pointers between geometries and their commissions.
static pthread_mutex_t links_lock = PTHREAD_MUTEX_INITIALIZER;

void geometry_withdraw_order(Geometry *geometry) {
    pthread_mutex_lock(&links_lock);
    if (geometry->commission) {
        geometry->commission->geometry = NULL;
    }
    pthread_mutex_unlock(&links_lock);
}

// A new reference, or NULL.
static Geometry *claim(const Commission *commission) {
    pthread_mutex_lock(&links_lock);
    if (commission->geometry) {
        commission->geometry->commission = NULL;
    }
    Geometry *geometry = resource_retain_unless_gone(commission->geometry);
    pthread_mutex_unlock(&links_lock);
    return geometry;
}

static bool is_wanted(const void *geometry) {
    return ((const Geometry *)geometry)->resource.references > 1;
}

// About twice the mesh. A part uses only some of its vertices.
static size_t expected_bytes(const Geometry *geometry) {
    const Mesh *mesh = &geometry->mesh;
    size_t corners = geometry->elements * mesh->topology;
    return 2 * (MIN(mesh->vertex_count, corners) * vertex_size(vertex_format_of(mesh)) +
                corners * sizeof(uint32_t));
}

static Detail *build_within_budget(Geometry *geometry, Pool *pool) {
    // It is charged first, so that builds on other threads allow for it.
    size_t expected = expected_bytes(geometry);
    resource_charge(geometry, expected);
    DetailOrder order = {geometry->mesh.topology,
                         vertex_format_of(&geometry->mesh),
                         pool,
                         LANE_DETAIL,
                         is_wanted,
                         geometry};
    Detail *detail = resources_can_spare(geometry->resource.owner, 0)
                         ? detail_new(geometry_pack(geometry), &order)
                         : NULL;
    resource_refund(geometry, expected);
    resource_charge(geometry, detail ? detail_bytes(detail) : 0);
    return detail;
}

static void build(void *data) {
    g_autofree Commission *commission = data;
    int64_t early = commission->start - g_get_monotonic_time();
    if (early > 0) {
        g_usleep((gulong)early);
    }
    Geometry *geometry = claim(commission);
    if (!geometry) {
        return;
    }
    Detail *detail = build_within_budget(geometry, commission->pool);
    // An edit may find it by its content and bring it back.
    geometry->detail_is_ordered = detail != NULL;
    if (detail) {
        geometry->detail = detail;
    }
    resource_release(geometry);
}

void geometry_order_detail(Geometry *geometry, Pool *pool) {
    // Otherwise every pose of an animation would queue an order of its own.
    if (geometry->posed_at && g_get_monotonic_time() < geometry->posed_at + PROBATION_US) {
        return;
    }
    if (detail_pays(geometry->mesh.topology, geometry->elements) && !geometry->detail_is_ordered &&
        resources_can_spare(geometry->resource.owner, expected_bytes(geometry)) &&
        !atomic_exchange(&geometry->detail_is_ordered, true)) {
        Commission commission = {geometry, pool, g_get_monotonic_time() + PROBATION_US};
        geometry->commission = g_memdup2(&commission, sizeof commission);
        pool_submit(pool, LANE_DETAIL, build, geometry->commission);
    }
}

void geometry_forget_detail(Geometry *geometry) {
    Detail *detail = atomic_exchange(&geometry->detail, NULL);
    LIST_EACH (page, &detail->pages) {
        g_clear_pointer(page, packed_mesh_free);
    }
    resource_refund(geometry, detail->page_bytes);
    geometry->lost_details = g_slist_prepend(geometry->lost_details, detail);
    geometry->detail_is_ordered = false;
}

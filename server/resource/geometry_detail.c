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
    DetailOrder order = {geometry->mesh.topology,
                         vertex_format_of(&geometry->mesh),
                         commission->pool,
                         LANE_DETAIL,
                         is_wanted,
                         geometry};
    Detail *detail = detail_new(geometry_pack(geometry), &order);
    resource_charge(geometry, detail ? detail_bytes(detail) : 0);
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
    geometry->lost_details = g_slist_prepend(geometry->lost_details, detail);
    geometry->detail_is_ordered = false;
}

// Builds a geometry's detail in the background.
#include "resource/geometry_making.h"

// A mesh that a sensor replaces many times a second is gone before this has passed.
enum { PROBATION_US = 250000 };

typedef struct {
    Geometry *geometry;
    Pool *pool;
    int64_t start;
} Commission;

static bool is_wanted(const void *data) {
    const Commission *commission = data;
    return commission->geometry->resource.references > 1;
}

static void build(void *data) {
    g_autofree Commission *commission = data;
    Geometry *geometry = commission->geometry;
    int64_t early = commission->start - g_get_monotonic_time();
    if (early > 0 && is_wanted(commission)) {
        g_usleep((gulong)early);
    }
    Detail *detail = NULL;
    if (is_wanted(commission)) {
        DetailOrder order = {geometry->mesh.topology,
                             vertex_format_of(&geometry->mesh),
                             commission->pool,
                             LANE_DETAIL,
                             is_wanted,
                             commission};
        detail = detail_new(geometry_pack(geometry), &order);
    }
    resource_charge(geometry, detail ? detail_bytes(detail) : 0);
    geometry->detail = detail;
    // An edit may find it by its content and bring it back.
    geometry->detail_is_ordered = detail != NULL;
    resource_release(geometry);
}

void geometry_order_detail(Geometry *geometry, Pool *pool) {
    if (detail_pays(geometry->mesh.topology, geometry->elements) && !geometry->detail_is_ordered &&
        !atomic_exchange(&geometry->detail_is_ordered, true)) {
        Commission commission = {resource_retain(geometry), pool,
                                 g_get_monotonic_time() + PROBATION_US};
        pool_submit(pool, LANE_DETAIL, build, g_memdup2(&commission, sizeof commission));
    }
}

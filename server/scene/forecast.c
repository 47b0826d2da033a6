#include "scene/forecast.h"

#include <inttypes.h>

static bool fits(const Forecast *forecast, const Demand *demand, const Scene *scene, Error *error) {
    if (demand->triangles > scene->limits->node_triangles) {
        return fail(error, ERROR_LIMIT,
                    "the shape would have over %" PRIu64 " triangles (the limit node_triangles)",
                    scene->limits->node_triangles);
    }
    return resources_have_room(scene->resources, forecast->bytes + demand->bytes, error);
}

static bool add_demand(Forecast *forecast, const Demand *demand, const Scene *scene, Error *error) {
    if (!forecast->meshes) {
        forecast->meshes =
            g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)resource_release);
    }
    void *key = GSIZE_TO_POINTER(demand->key);
    if (g_hash_table_contains(forecast->meshes, key)) {
        return true;
    }
    if (!fits(forecast, demand, scene, error)) {
        return false;
    }
    g_hash_table_insert(forecast->meshes, key, resource_retain(demand->basis));
    forecast->bytes += demand->bytes;
    return true;
}

bool forecast_admit(Forecast *forecast, const FieldSet *fields, const Scene *scene, Error *error) {
    if (!field_set_check(fields, scene, error)) {
        return false;
    }
    Demand demand =
        fields->type->demand ? fields->type->demand(fields, scene->resources) : (Demand){0};
    bool ok = demand.bytes == 0 || add_demand(forecast, &demand, scene, error);
    resource_release(demand.basis);
    return ok;
}

void forecast_clear(Forecast *forecast) {
    g_clear_pointer(&forecast->meshes, g_hash_table_unref);
}

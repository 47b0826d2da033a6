#include "rpc/hits.h"

static const Field ORIGIN = {"origin", FIELD_VECTOR, "In world space.", .size = 3,
                             .required = true};
static const Field DIRECTION = {"direction", FIELD_VECTOR, "Of any length but zero.", .size = 3,
                                .required = true};
static const Field ALL = {"all", FIELD_BOOLEAN, "Also list the nearest hit on every instance."};

static bool raycast(Call *call, Error *error) {
    Ray ray = {vec3_from(call_get(call, ORIGIN.name)->numbers),
               vec3_unit(vec3_from(call_get(call, DIRECTION.name)->numbers)), 0, INFINITY};
    if (vec3_length(ray.direction) == 0) {
        return fail_field(error, DIRECTION.name, "direction must not be zero");
    }
    reply_with_hits(call, call->document, ray, call_get(call, ALL.name)->boolean);
    return true;
}

const Method METHOD_RAYCAST = {
    .name = "scene.raycast",
    .doc = "The nearest triangle on a ray that is visible, pickable and not culled.",
    .role = ROLE_VIEWER,
    .params = FIELD_TABLE(&PARAM_SCENE, &ORIGIN, &DIRECTION, &ALL),
    .result = "Picked",
    .run = raycast,
};

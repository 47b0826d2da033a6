#include "query/raycast.h"

#include "rpc/hits.h"
#include "rpc/method.h"

static const Field ORIGIN = {"origin", FIELD_VECTOR, "In world space.", .size = 3,
                             .required = true};
static const Field DIRECTION = {"direction", FIELD_VECTOR, "Of any length but zero.", .size = 3,
                                .required = true};
static const Field ALL = {"all", FIELD_BOOLEAN, "Also list the nearest hit on every instance."};

typedef struct {
    Snapshot *snapshot;
    Cast cast;
} Question;

static void question_free(void *data) {
    g_autofree Question *question = data;
    snapshot_release(question->snapshot);
}

static void answer(void *data, GString *result) {
    const Question *question = data;
    Hits hits = query_raycast(question->snapshot, &question->cast);
    write_hit(result, "hit", NULL, hits.count > 0 ? hits.items : NULL);
    if (question->cast.all) {
        json_open_array(result, "hits");
        LIST_EACH (hit, &hits) {
            write_hit(result, NULL, NULL, hit);
        }
        json_close_array(result);
    }
    list_free(&hits);
}

static bool raycast(Call *call, Error *error) {
    Ray ray = {vec3_from(call_get(call, ORIGIN.name)->numbers),
               vec3_unit(vec3_from(call_get(call, DIRECTION.name)->numbers)), 0, INFINITY};
    if (vec3_length(ray.direction) == 0) {
        return fail_field(error, DIRECTION.name, "direction must not be zero");
    }
    Flat *flat = call->document->flat;
    flat_advance(flat, moment_now());
    Question question = {
        snapshot_retain(flat_snapshot(flat)),
        {ray, NULL, TRAIT_FACES | TRAIT_ON_TOP_FACES, call_get(call, ALL.name)->boolean}};
    call_put_rev(call, call->document);
    call_finish_on(call, LANE_QUERY, answer, question_free, g_memdup2(&question, sizeof question));
    return true;
}

const Method METHOD_RAYCAST = {
    .name = "scene.raycast",
    .doc = "The nearest triangle on a ray that is visible, pickable and not culled.",
    .role = ROLE_VIEWER,
    .params = FIELD_TABLE(&PARAM_SCENE, &ORIGIN, &DIRECTION, &ALL),
    .result = "Picked",
    .run = raycast,
    .looks = true,
};

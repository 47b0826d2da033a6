#include "geometry/matches.h"

// Each round moves a point by the mean of the gaps around it.
enum { ROUNDS = 2 };

typedef struct {
    Vec3 shift, pull;
    double weight;
} Fitting;

static void run_round(const Matches *matches, const Collapse *collapse, Fitting *points) {
    const Skin *skin = collapse->skin;
    const uint8_t *vertices = skin->patch->vertices;
    LIST_EACH (match, &matches->all) {
        const SkinPlace *place = &match->coarse;
        Vec3 gap = vec3_sub(skin_read_at(skin, vertices, &match->fine, 0),
                            skin_read_at(skin, vertices, place, 0));
        for (int i = 0; i < 3; i++) {
            gap = vec3_along(gap, points[skin->point_of[place->vertices[i]]].shift,
                             -place->weights.at[i]);
        }
        for (int i = 0; i < 3; i++) {
            Fitting *point = &points[skin->point_of[place->vertices[i]]];
            point->pull = vec3_along(point->pull, gap, match->area * place->weights.at[i]);
            point->weight += match->area * place->weights.at[i];
        }
    }
    for (uint32_t i = 0; i < skin->point_count; i++) {
        if (points[i].weight > DBL_MIN && collapse_is_inner(collapse, i)) {
            points[i] =
                (Fitting){vec3_along(points[i].shift, points[i].pull, 1 / points[i].weight)};
        }
    }
}

uint8_t *matches_fit(const Matches *matches, const Collapse *collapse, const Box *room) {
    const Skin *skin = collapse->skin;
    g_autofree Fitting *points = g_new0(Fitting, skin->point_count);
    for (int round = 0; round < ROUNDS; round++) {
        run_round(matches, collapse, points);
    }
    uint8_t *fitted = g_memdup2(skin->patch->vertices, skin->patch->vertex_count * skin->stride);
    for (size_t vertex = 0; vertex < skin->patch->vertex_count; vertex++) {
        float *position = (float *)(fitted + vertex * skin->stride);
        for (int axis = 0; axis < 3; axis++) {
            double moved = position[axis] + points[skin->point_of[vertex]].shift.at[axis];
            position[axis] = (float)lesser(room->max.at[axis], greater(room->min.at[axis], moved));
        }
    }
    return fitted;
}

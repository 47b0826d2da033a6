#include "geometry/stray.h"

// A fainter difference of colour than this counts for less than its share. In the worst blot, a
// plainer one counts for no more.
#define PLAIN_DIFFERENCE 0.125
// Pieces may vanish until together they would cover a square of this many times the stray.
#define VANISHING_SIDE 4.0
// But what is lost from one tree is lost from a whole forest of them. So beyond this share of the
// area, far less may go.
#define SPARE_SHARE 0.2
#define THINNING_SIDE 0.5

typedef struct {
    double worst, squares, area;
} Tally;

typedef struct {
    const Skin *skin;
    const uint8_t *fitted;
    Tally shape, spanning, shading, sliding;
} Survey;

static void tally_add(Tally *tally, double usual, double worst, double area) {
    *tally = (Tally){greater(tally->worst, worst), tally->squares + usual * usual * area,
                     tally->area + area};
}

static double tally_stray(const Tally *tally, double usual, double worst) {
    return greater(sqrt(tally->squares / (tally->area + DBL_MIN)) / usual, tally->worst / worst);
}

static Vec3 difference(const Survey *survey, const Match *match, VertexFormat attribute) {
    const Skin *skin = survey->skin;
    Vec3 fine = skin_read_at(skin, skin->patch->vertices, &match->fine, attribute);
    Vec3 coarse = skin_read_at(skin, survey->fitted, &match->coarse, attribute);
    return attribute == VERTEX_NORMAL ? vec3_sub(vec3_unit(fine), vec3_unit(coarse))
                                      : vec3_sub(fine, coarse);
}

static double perimeter(const Survey *survey, const uint32_t *vertices, VertexFormat attribute) {
    double sum = 0;
    for (int i = 0; i < 3; i++) {
        sum += vec3_length(
            vec3_sub(skin_read(survey->skin, survey->fitted, vertices[i], attribute),
                     skin_read(survey->skin, survey->fitted, vertices[(i + 1) % 3], attribute)));
    }
    return sum;
}

// How far a difference spreads from a match, in the direction in which it spreads least. It ends at
// the coarse vertices, and one that lies along a coarse edge is as narrow as the triangles there.
static double reach_of(const Skin *skin, const Match *match) {
    const SkinPlace *place = &match->coarse;
    Vec3 point = skin_read_at(skin, skin->patch->vertices, &match->fine, 0);
    double twice_area = vec3_length(skin_facing(skin, place->vertices));
    double to_vertex = INFINITY, to_edge = INFINITY;
    for (int i = 0; i < 3; i++) {
        Vec3 from = skin_position(skin, place->vertices[(i + 1) % 3]);
        Vec3 run = vec3_sub(skin_position(skin, place->vertices[(i + 2) % 3]), from);
        to_vertex = lesser(to_vertex, vec3_length(vec3_sub(from, point)));
        to_edge = lesser(to_edge, place->weights.at[i] * twice_area / (vec3_length(run) + DBL_MIN));
    }
    return lesser(to_vertex, 2 * to_edge + match->width);
}

static void compare_shading(Survey *survey, const Match *match) {
    const Skin *skin = survey->skin;
    double change = 0;
    if (match->has_one_normal) {
        change = TURN_DIFFERENCE * vec3_length(difference(survey, match, VERTEX_NORMAL));
    }
    if (skin->format & VERTEX_COLOR) {
        change += vec3_largest(vec3_abs(difference(survey, match, VERTEX_COLOR)));
    }
    if (skin->format & VERTEX_OPACITY) {
        change += fabs(difference(survey, match, VERTEX_OPACITY).x);
    }
    double weight = lesser(1, change / PLAIN_DIFFERENCE) * reach_of(skin, match);
    tally_add(&survey->shading, change * weight, lesser(change, PLAIN_DIFFERENCE) * weight,
              match->area);
}

// How far a set of UVs has slid, as a share of the coarse triangle's perimeter.
static double share_slid(const Survey *survey, const Match *match, VertexFormat set) {
    if (!(survey->skin->format & set)) {
        return 0;
    }
    return vec3_length(difference(survey, match, set)) /
           greater(perimeter(survey, match->coarse.vertices, set), 1e-9);
}

static void compare_uvs(Survey *survey, const Match *match) {
    double share =
        greater(share_slid(survey, match, VERTEX_UV), share_slid(survey, match, VERTEX_UV2));
    double slide = lesser(1, share) * perimeter(survey, match->coarse.vertices, 0);
    tally_add(&survey->sliding, slide, slide, match->area);
}

typedef struct {
    double all, outer; // the second is of the triangles that touch a border
} Areas;

static Areas areas_of(const Collapse *collapse, const uint32_t *corners, size_t count) {
    const Skin *skin = collapse->skin;
    Areas areas = {0};
    for (const uint32_t *vertices = corners; vertices < corners + count; vertices += 3) {
        double area = vec3_length(skin_facing(skin, vertices)) / 2;
        bool is_inner = true;
        for (int i = 0; i < 3; i++) {
            is_inner &= collapse_is_inner(collapse, skin->point_of[vertices[i]]);
        }
        areas = (Areas){areas.all + area, areas.outer + (is_inner ? 0 : area)};
    }
    return areas;
}

// Pieces vanish, and leaves shrink from their borders. Wrinkles lose area too, but cover no less.
static double loss_stray(const Matches *matches, const Collapse *collapse) {
    const PackedMesh *patch = collapse->skin->patch;
    Areas fine = areas_of(collapse, patch->indices, patch->index_count);
    Areas coarse = areas_of(collapse, collapse->corners, collapse->corner_count);
    double excess = greater(matches->vanished, fine.outer - coarse.outer) - SPARE_SHARE * fine.all;
    return greater(sqrt(matches->vanished) / VANISHING_SIDE,
                   sqrt(greater(0, excess)) / THINNING_SIDE);
}

Stray stray_measure(const Matches *matches, const Collapse *collapse, const uint8_t *fitted) {
    // Only the simplifier's own estimate notices a hole closing or a border moving.
    Survey survey = {collapse->skin, fitted, .shape.worst = collapse->estimate};
    LIST_EACH (match, &matches->all) {
        double gap = vec3_length(difference(&survey, match, 0));
        tally_add(&survey.shape, gap, gap, match->area);
        compare_shading(&survey, match);
        if (survey.skin->format & (VERTEX_UV | VERTEX_UV2)) {
            compare_uvs(&survey, match);
        }
    }
    LIST_EACH (match, &matches->back) {
        double gap = vec3_length(difference(&survey, match, 0));
        tally_add(&survey.spanning, gap, gap, match->area);
    }
    double shape = greater(tally_stray(&survey.shape, USUAL_SHIFT, WORST_SHIFT),
                           tally_stray(&survey.spanning, USUAL_SHIFT, WORST_SHIFT));
    double plain = greater(greater(shape, tally_stray(&survey.shading, USUAL_BLOT, WORST_BLOT)),
                           loss_stray(matches, collapse));
    return (Stray){plain, greater(plain, tally_stray(&survey.sliding, USUAL_SHIFT, WORST_SHIFT))};
}

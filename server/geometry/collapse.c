#include "geometry/collapse.h"

#include <string.h>

#include "base/sort.h"

// Borders that meet without sharing points would open into cracks, so they weigh more than seams.
#define BORDER_WEIGHT 4.0
#define SEAM_WEIGHT 0.5
// The least cosine of the angle by which a move may turn a triangle.
#define LEAST_COSINE 0.25
// A pass takes no move that costs this many times what its last was expected to.
#define COST_SLACK 2.0
// These keep the work at a point from growing with the square of its triangles.
enum { MOST_MOVING_CORNERS = 48, MOST_TRIED_WEDGES = 12, MOST_SEARCHED_CORNERS = 256 };

#define NONE UINT32_MAX

typedef enum { POINT_INNER, POINT_BORDER, POINT_HELD } PointKind;

// A point's cheapest.
typedef struct Move {
    uint32_t to; // a point, or NONE
    float cost;
    bool is_known;
    bool is_touched; // in this pass, so the point's fan is out of date
} Move;

// The triangles at a point, each with the point's own vertex first.
typedef struct {
    size_t count;
    uint32_t corners[MOST_MOVING_CORNERS];
    uint32_t vertices[MOST_MOVING_CORNERS][3], points[MOST_MOVING_CORNERS][3];
} Star;

static bool is_degenerate(const uint32_t *point_of, const uint32_t vertices[3]) {
    uint32_t a = point_of[vertices[0]], b = point_of[vertices[1]], c = point_of[vertices[2]];
    return a == b || b == c || c == a;
}

static void gather_star(const Collapse *collapse, const Fans *fans, uint32_t point, Star *star) {
    const uint32_t *point_of = collapse->skin->point_of;
    star->count = 0;
    if (fan_size(fans, point) > MOST_MOVING_CORNERS) {
        return;
    }
    FAN_EACH (corner, fans, point) {
        const uint32_t around[] = {*corner, next_corner(*corner), previous_corner(*corner)};
        for (int i = 0; i < 3; i++) {
            star->vertices[star->count][i] = collapse->corners[around[i]];
            star->points[star->count][i] = point_of[collapse->corners[around[i]]];
        }
        star->corners[star->count] = *corner;
        star->count += !is_degenerate(point_of, star->vertices[star->count]);
    }
}

// 1 or 2 if that triangle has the point, else 0.
static int place_in(const Star *star, size_t triangle, uint32_t point) {
    return star->points[triangle][1] == point ? 1 : star->points[triangle][2] == point ? 2 : 0;
}

// The cost of taking a triangle's first vertex to the best of the vertices of `to` that are on its
// side of every seam. It is infinite if there are none.
static double find_heir(const Collapse *collapse, const Star *star, size_t triangle, uint32_t to,
                        uint32_t *heir) {
    const Skin *skin = collapse->skin;
    uint32_t vertex = star->vertices[triangle][0];
    for (size_t i = 0; i < star->count; i++) {
        int place = place_in(star, i, to);
        if (!place || skin->look_of[star->vertices[i][0]] != skin->look_of[vertex]) {
            continue;
        }
        uint32_t beside = *heir = star->vertices[i][place], look = skin->look_of[beside];
        double least = quadrics_surface_cost(collapse->quadrics, vertex, beside);
        const uint32_t *wedges = skin->wedges.places + skin->wedges.starts[look];
        for (size_t w = 0; w < MIN(fan_size(&skin->wedges, look), MOST_TRIED_WEDGES); w++) {
            double cost = wedges[w] == beside
                              ? least
                              : quadrics_surface_cost(collapse->quadrics, vertex, wedges[w]);
            *heir = cost < least ? wedges[w] : *heir;
            least = lesser(least, cost);
        }
        return least;
    }
    return INFINITY;
}

// Gives each triangle the vertex that takes the place of its first, and returns what they cost.
static double find_heirs(const Collapse *collapse, const Star *star, uint32_t to, uint32_t *heirs) {
    double cost = 0;
    for (size_t i = 0; i < star->count; i++) {
        size_t same = 0;
        while (star->vertices[same][0] != star->vertices[i][0]) {
            same++;
        }
        heirs[i] = same < i ? heirs[same] : NONE;
        cost += same < i ? 0 : find_heir(collapse, star, i, to, &heirs[i]);
    }
    return cost;
}

static bool keeps_its_shape(const Collapse *collapse, const Star *star, uint32_t onto) {
    const Skin *skin = collapse->skin;
    size_t lost = 0;
    for (size_t i = 0; i < star->count; i++) {
        const uint32_t *vertices = star->vertices[i];
        if (place_in(star, i, skin->point_of[onto])) {
            lost++;
            continue;
        }
        Vec3 before = skin_facing(skin, vertices);
        Vec3 after = skin_facing(skin, (uint32_t[]){onto, vertices[1], vertices[2]});
        double both = vec3_dot(before, after), size = vec3_dot(before, before);
        if (size > 0 &&
            both * fabs(both) <= LEAST_COSINE * LEAST_COSINE * size * vec3_dot(after, after)) {
            return false;
        }
    }
    // A point on a border may move only along it, where an edge has one triangle.
    return collapse->kinds[star->points[0][0]] == POINT_INNER ? lost > 0 : lost == 1;
}

static Move cheapest_move(const Collapse *collapse, const Fans *fans, uint32_t point) {
    Star star;
    gather_star(collapse, fans, point, &star);
    // Round an inner point, every neighbour comes second in some triangle.
    int places = collapse->kinds[point] == POINT_INNER ? 1 : 2;
    double least = INFINITY;
    uint32_t best = NONE, heirs[MOST_MOVING_CORNERS];
    for (size_t i = 0; i < star.count; i++) {
        for (int place = 1; place <= places; place++) {
            uint32_t onto = star.vertices[i][place], to = star.points[i][place];
            double cost = quadrics_shape_cost(collapse->quadrics, star.vertices[i][0], onto);
            if (cost < least && (cost += find_heirs(collapse, &star, to, heirs)) < least &&
                keeps_its_shape(collapse, &star, onto)) {
                least = cost;
                best = to;
            }
        }
    }
    return (Move){best, (float)lesser(sqrt(least), FLT_MAX), true};
}

// Returns how many triangles went. Earlier moves of the pass may have made this one wrong.
static size_t try_move(Collapse *collapse, const Fans *fans, uint32_t point) {
    Move *moves = collapse->moves;
    uint32_t to = moves[point].to, heirs[MOST_MOVING_CORNERS];
    if (moves[point].is_touched || moves[to].is_touched) {
        return 0;
    }
    Star star;
    gather_star(collapse, fans, point, &star);
    if (star.count == 0 || !(find_heirs(collapse, &star, to, heirs) < INFINITY) ||
        !keeps_its_shape(collapse, &star, heirs[0])) {
        moves[point].is_known = false;
        return 0;
    }
    double shift = sqrt(quadrics_shape_cost(collapse->quadrics, star.vertices[0][0], heirs[0]));
    collapse->estimate = greater(collapse->estimate, shift);
    size_t lost = 0;
    for (size_t i = 0; i < star.count; i++) {
        quadrics_merge(collapse->quadrics, star.vertices[i][0], heirs[i]);
        collapse->corners[star.corners[i]] = heirs[i];
        lost += place_in(&star, i, to) != 0;
        moves[star.points[i][1]].is_known = moves[star.points[i][2]].is_known = false;
    }
    moves[point] = (Move){NONE, .is_known = true, .is_touched = true};
    moves[to].is_touched = true;
    return lost;
}

static void drop_degenerate(Collapse *collapse) {
    size_t kept = 0;
    for (size_t first = 0; first < collapse->corner_count; first += 3) {
        if (!is_degenerate(collapse->skin->point_of, collapse->corners + first)) {
            memmove(collapse->corners + kept, collapse->corners + first, 3 * sizeof(uint32_t));
            kept += 3;
        }
    }
    collapse->corner_count = kept;
}

// Makes cheap moves that share no point, until `excess` triangles have gone. False if none did.
static bool run_pass(Collapse *collapse, size_t excess) {
    const Skin *skin = collapse->skin;
    Move *moves = collapse->moves;
    g_auto(Fans) fans =
        skin_fans(skin->point_of, skin->point_count, collapse->corners, collapse->corner_count);
    g_autofree SortEntry *order = g_new(SortEntry, skin->point_count);
    size_t count = 0, lost = 0;
    for (uint32_t point = 0; point < skin->point_count; point++) {
        if (!moves[point].is_known) {
            moves[point] = collapse->kinds[point] == POINT_HELD
                               ? (Move){NONE, .is_known = true}
                               : cheapest_move(collapse, &fans, point);
        }
        moves[point].is_touched = false;
        if (moves[point].to != NONE) {
            uint32_t bits = 0;
            memcpy(&bits, &moves[point].cost, sizeof bits);
            order[count++] = (SortEntry){bits >> 16, point};
        }
    }
    if (count == 0) {
        return false;
    }
    sort_by_key(order, count);
    double limit = sqrt(COST_SLACK) * moves[order[MIN(excess / 2, count - 1)].index].cost;
    // Some headway is made whatever it costs, or the passes could be as many as the triangles.
    for (size_t i = 0; i < count && lost < excess; i++) {
        if (moves[order[i].index].cost > limit && lost > excess / 8) {
            break;
        }
        lost += try_move(collapse, &fans, (uint32_t)order[i].index);
    }
    drop_degenerate(collapse);
    return lost > 0;
}

void collapse_to(Collapse *collapse, size_t triangles) {
    // The last few would each take a pass.
    size_t enough = triangles + triangles / 32;
    while (collapse->corner_count / 3 > enough &&
           run_pass(collapse, collapse->corner_count / 3 - triangles)) {
    }
}

// The corner at the end of a corner's edge, in a triangle that has that edge the other way; or
// NONE.
static uint32_t corner_across(const Skin *skin, const Fans *fans, uint32_t corner) {
    const uint32_t *indices = skin->patch->indices, *point_of = skin->point_of;
    uint32_t start = point_of[indices[corner]], end = point_of[indices[next_corner(corner)]];
    bool from_end = fan_size(fans, end) < fan_size(fans, start);
    FAN_EACH (other, fans, from_end ? end : start) {
        uint32_t across = from_end ? *other : previous_corner(*other);
        if (point_of[indices[across]] == end && point_of[indices[next_corner(across)]] == start) {
            return across;
        }
    }
    return NONE;
}

static void find_borders(Collapse *collapse) {
    const Skin *skin = collapse->skin;
    const uint32_t *indices = skin->patch->indices, *look_of = skin->look_of;
    size_t count = skin->patch->index_count;
    g_auto(Fans) fans = skin_fans(skin->point_of, skin->point_count, indices, count);
    for (uint32_t corner = 0; corner < count; corner++) {
        if (is_degenerate(skin->point_of, indices + corner - corner % 3)) {
            continue;
        }
        uint32_t start = skin->point_of[indices[corner]];
        uint32_t end = skin->point_of[indices[next_corner(corner)]];
        if (MIN(fan_size(&fans, start), fan_size(&fans, end)) > MOST_SEARCHED_CORNERS) {
            collapse->kinds[start] = collapse->kinds[end] = POINT_HELD;
            continue;
        }
        uint32_t across = corner_across(skin, &fans, corner);
        if (across == NONE) {
            quadrics_hold_edge(collapse->quadrics, corner, BORDER_WEIGHT);
            // Where two borders start, it is held.
            uint8_t *kind = &collapse->kinds[start];
            *kind = *kind == POINT_INNER ? POINT_BORDER : POINT_HELD;
        } else if (look_of[indices[corner]] != look_of[indices[next_corner(across)]] ||
                   look_of[indices[next_corner(corner)]] != look_of[indices[across]]) {
            quadrics_hold_edge(collapse->quadrics, corner, SEAM_WEIGHT);
        }
    }
}

Collapse collapse_new(const Skin *skin, const bool *held) {
    const PackedMesh *patch = skin->patch;
    Collapse collapse = {skin,
                         quadrics_new(skin),
                         g_memdup2(patch->indices, patch->index_count * sizeof(uint32_t)),
                         patch->index_count,
                         g_new0(uint8_t, skin->point_count),
                         .moves = g_new0(Move, skin->point_count)};
    for (size_t point = 0; held && point < skin->point_count; point++) {
        collapse.kinds[point] = held[point] ? POINT_HELD : POINT_INNER;
    }
    find_borders(&collapse);
    drop_degenerate(&collapse);
    return collapse;
}

void collapse_clear(Collapse *collapse) {
    quadrics_free(collapse->quadrics);
    g_free(collapse->corners);
    g_free(collapse->kinds);
    g_free(collapse->moves);
}

bool collapse_is_inner(const Collapse *collapse, uint32_t point) {
    return collapse->kinds[point] == POINT_INNER;
}

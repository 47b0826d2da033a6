// The search spreads along the fine edges from the vertices that were kept, so it never jumps a
// seam or a thin wall.
#include "geometry/matches.h"

#include <string.h>

#define NONE UINT32_MAX
enum { MOST_TRIED_AT_A_VERTEX = 256 };

typedef struct {
    const Skin *skin;
    const uint32_t *corners; // coarse
    Fans fans;               // of those, by look
    double near_enough;      // a nearer triangle would change little
    uint32_t *nearest;       // to each look: a coarse triangle, or NONE if its piece has vanished
    Matches matches;
} Survey;

typedef struct {
    Vec3 point;
    uint32_t triangle;
    Vec3 weights;
    double squared_gap;
    bool is_inside;
} Search;

static void offer(Search *search, uint32_t triangle, const Vec3 corners[3], Vec3 weights,
                  bool is_inside) {
    Vec3 gap = search->point;
    for (int i = 0; i < 3; i++) {
        gap = vec3_along(gap, corners[i], -weights.at[i]);
    }
    if (vec3_dot(gap, gap) < search->squared_gap) {
        *search = (Search){search->point, triangle, weights, vec3_dot(gap, gap), is_inside};
    }
}

static void try_triangle(const Survey *survey, Search *search, uint32_t triangle) {
    const uint32_t *vertices = survey->corners + (size_t)triangle * 3;
    const Vec3 corners[] = {skin_position(survey->skin, vertices[0]),
                            skin_position(survey->skin, vertices[1]),
                            skin_position(survey->skin, vertices[2])};
    Vec3 normal = vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0]));
    Vec3 weights;
    bool is_inside = true;
    for (int i = 0; i < 3; i++) {
        int from = (i + 1) % 3, to = (i + 2) % 3;
        Vec3 run = vec3_sub(corners[to], corners[from]);
        Vec3 offset = vec3_sub(search->point, corners[from]);
        weights.at[i] = vec3_dot(vec3_cross(run, offset), normal);
        if (!(weights.at[i] > 0)) {
            Vec3 on_edge = VEC3(0, 0, 0);
            on_edge.at[to] = lesser(1, greater(0, vec3_dot(offset, run) / vec3_dot(run, run)));
            on_edge.at[from] = 1 - on_edge.at[to];
            offer(search, triangle, corners, on_edge, false);
            is_inside = false;
        }
    }
    if (is_inside) {
        offer(search, triangle, corners,
              vec3_scale(weights, 1 / (weights.x + weights.y + weights.z)), true);
    }
}

static bool is_settled(const Survey *survey, const Search *search) {
    double enough = survey->near_enough * (search->is_inside ? 1 : 0.1);
    return search->squared_gap <= enough * enough;
}

static Search find_nearest(const Survey *survey, Vec3 point, uint32_t start) {
    Search search = {point, start, VEC3(1, 0, 0), INFINITY};
    try_triangle(survey, &search, start);
    for (uint32_t around = NONE; around != search.triangle;) {
        around = search.triangle;
        int nearest = vec3_largest_axis(search.weights);
        for (size_t i = 0; i < 3; i++) {
            uint32_t vertex = survey->corners[(size_t)around * 3 + (nearest + i) % 3];
            int tries = 0;
            FAN_EACH (corner, &survey->fans, survey->skin->look_of[vertex]) {
                if (is_settled(survey, &search)) {
                    return search;
                }
                if (++tries > MOST_TRIED_AT_A_VERTEX) {
                    break;
                }
                try_triangle(survey, &search, *corner / 3);
            }
        }
    }
    return search;
}

static void add_match(Survey *survey, Match match, uint32_t triangle, Vec3 weights) {
    memcpy(match.coarse.vertices, survey->corners + (size_t)triangle * 3,
           sizeof match.coarse.vertices);
    match.coarse.weights = weights;
    list_push(&survey->matches.all, match);
}

// Returns the coarse triangle that is nearest.
static uint32_t search_from(Survey *survey, Match match, uint32_t start) {
    const Skin *skin = survey->skin;
    Search search =
        find_nearest(survey, skin_read_at(skin, skin->patch->vertices, &match.fine, 0), start);
    add_match(survey, match, search.triangle, search.weights);
    return search.triangle;
}

typedef struct {
    double area, width;
} Extent;

static Extent extent_of(const Skin *skin, const uint32_t vertices[3]) {
    double twice_area = vec3_length(skin_facing(skin, vertices)), longest = DBL_MIN;
    for (int i = 0; i < 3; i++) {
        Vec3 run =
            vec3_sub(skin_position(skin, vertices[i]), skin_position(skin, vertices[(i + 1) % 3]));
        longest = greater(longest, vec3_dot(run, run));
    }
    return (Extent){twice_area / 2, twice_area / sqrt(longest)};
}

static Match match_of_look(const Skin *skin, uint32_t look, const Extent *extents) {
    uint32_t vertex = skin->wedges.places[skin->wedges.starts[look]];
    return (Match){{{vertex, vertex, vertex}, VEC3(1, 0, 0)},
                   .area = extents[look].area,
                   .width = extents[look].width,
                   .has_one_normal = fan_size(&skin->wedges, look) == 1};
}

static void match_vertices(Survey *survey, const Fans *fine_fans, const Extent *extents) {
    const Skin *skin = survey->skin;
    const uint32_t *fine = skin->patch->indices;
    g_autofree uint32_t *reached = g_new(uint32_t, skin->look_count);
    uint32_t *nearest = survey->nearest;
    size_t count = 0;
    for (uint32_t look = 0; look < skin->look_count; look++) {
        nearest[look] = NONE;
        if (fan_size(&survey->fans, look) > 0) {
            uint32_t corner = survey->fans.places[survey->fans.starts[look]];
            Vec3 weights = VEC3(0, 0, 0);
            weights.at[corner % 3] = 1;
            add_match(survey, match_of_look(skin, look, extents), nearest[look] = corner / 3,
                      weights);
            reached[count++] = look;
        }
    }
    for (size_t next = 0; next < count; next++) {
        FAN_EACH (corner, fine_fans, reached[next]) {
            for (uint32_t other = next_corner(*corner); other != *corner;
                 other = next_corner(other)) {
                uint32_t look = skin->look_of[fine[other]];
                if (nearest[look] == NONE) {
                    nearest[look] = search_from(survey, match_of_look(skin, look, extents),
                                                nearest[reached[next]]);
                    reached[count++] = look;
                }
            }
        }
    }
}

// The triangles along a crease are matched at their middles too, where they have one normal.
static void match_triangles(Survey *survey) {
    const Skin *skin = survey->skin;
    for (size_t first = 0; first < skin->patch->index_count; first += 3) {
        const uint32_t *v = skin->patch->indices + first;
        uint32_t start = survey->nearest[skin->look_of[v[0]]], normals = 0;
        for (int i = 0; i < 3; i++) {
            normals += fan_size(&skin->wedges, skin->look_of[v[i]]);
        }
        if (start == NONE) {
            survey->matches.vanished += vec3_length(skin_facing(skin, v)) / 2;
        } else if (normals > 3) {
            SkinPlace middle = {{v[0], v[1], v[2]}, VEC3(1.0 / 3, 1.0 / 3, 1.0 / 3)};
            Extent extent = extent_of(skin, v);
            Match match = {middle, .area = extent.area, .width = extent.width,
                           .has_one_normal = true};
            search_from(survey, match, start);
        }
    }
}

// Near the middle of its longest edge, which is where a triangle spans a gap. On an evenly curved
// surface, the gap at this place is the triangle's usual one.
static SkinPlace probe_of(const Skin *skin, const uint32_t vertices[3]) {
    Vec3 opposite;
    for (int i = 0; i < 3; i++) {
        Vec3 run = vec3_sub(skin_position(skin, vertices[(i + 1) % 3]),
                            skin_position(skin, vertices[(i + 2) % 3]));
        opposite.at[i] = vec3_dot(run, run);
    }
    SkinPlace place = {{vertices[0], vertices[1], vertices[2]}, VEC3(0.42, 0.42, 0.42)};
    place.weights.at[vec3_largest_axis(opposite)] = 0.16;
    return place;
}

static void match_back(Survey *survey, const Fans *fine_fans, size_t corner_count) {
    const Skin *skin = survey->skin;
    Survey back = {skin, skin->patch->indices, *fine_fans};
    list_reserve(&survey->matches.back, corner_count / 3);
    for (size_t first = 0; first < corner_count; first += 3) {
        const uint32_t *vertices = survey->corners + first;
        Match match = {.coarse = probe_of(skin, vertices),
                       .area = vec3_length(skin_facing(skin, vertices)) / 2};
        Vec3 point = skin_read_at(skin, skin->patch->vertices, &match.coarse, 0);
        // Where nothing has moved, rounding must not keep the search going.
        back.near_enough = greater(survey->near_enough, 1e-9 * sqrt(match.area));
        // From one corner, a ridge or a small hole may bar the way.
        Search best = {.squared_gap = INFINITY};
        for (int i = 0; i < 3 && !(best.squared_gap <= back.near_enough * back.near_enough); i++) {
            uint32_t start = fine_fans->places[fine_fans->starts[skin->look_of[vertices[i]]]] / 3;
            Search search = find_nearest(&back, point, start);
            best = search.squared_gap < best.squared_gap ? search : best;
        }
        memcpy(match.fine.vertices, back.corners + (size_t)best.triangle * 3,
               sizeof match.fine.vertices);
        match.fine.weights = best.weights;
        list_push(&survey->matches.back, match);
    }
}

Matches matches_find(const Collapse *collapse) {
    const Skin *skin = collapse->skin;
    g_autofree Extent *extents = g_new0(Extent, skin->look_count);
    for (size_t first = 0; first < skin->patch->index_count; first += 3) {
        const uint32_t *vertices = skin->patch->indices + first;
        Extent extent = extent_of(skin, vertices);
        for (int i = 0; i < 3; i++) {
            Extent *sum = &extents[skin->look_of[vertices[i]]];
            *sum = (Extent){sum->area + extent.area / 3, greater(sum->width, extent.width)};
        }
    }
    g_autofree uint32_t *nearest = g_new0(uint32_t, skin->look_count);
    Survey survey = {
        skin, collapse->corners,
        skin_fans(skin->look_of, skin->look_count, collapse->corners, collapse->corner_count),
        2 * collapse->estimate, nearest};
    list_reserve(&survey.matches.all, skin->look_count);
    g_auto(Fans) fine_fans =
        skin_fans(skin->look_of, skin->look_count, skin->patch->indices, skin->patch->index_count);
    match_vertices(&survey, &fine_fans, extents);
    match_triangles(&survey);
    match_back(&survey, &fine_fans, collapse->corner_count);
    fans_clear(&survey.fans);
    return survey.matches;
}

void matches_clear(Matches *matches) {
    list_free(&matches->all);
    list_free(&matches->back);
}

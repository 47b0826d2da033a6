// Each fine vertex is compared with the nearest place on the coarse triangles. The search spreads
// along the fine edges from the vertices that were kept, so it never jumps a seam or a thin wall.
#include "geometry/stray.h"

#include "geometry/patch.h"

// A wrong colour counts as a shift of this many times its difference, in full scales, times the
// distance over which it builds up. So the larger the blot, the fainter it must be.
#define COLOR_WEIGHT 8.0
#define NORMAL_WEIGHT 1.5
// Pieces may vanish until together they would cover a square of this many times the stray.
#define VANISHING_SIDE 4.0

typedef struct {
    const Simplification *given;
    size_t stride;
    Fans coarse_fans;
    double shape, shading, sliding; // the worst so far
} Survey;

// A place on a triangle.
typedef struct {
    const uint32_t *vertices;
    Vec3 weights;
} Place;

typedef struct {
    Vec3 point;
    uint32_t triangle;
    Vec3 weights;
    double squared_gap;
    bool is_inside;
} Search;

static Vec3 position_of(const Survey *survey, uint32_t vertex) {
    return vec3_from_floats(patch_vertex(survey->given->patch, survey->stride, vertex));
}

// With 0 for the position.
static Vec3 attribute_of(const Survey *survey, uint32_t vertex, VertexFormat attribute) {
    const uint8_t *bytes = survey->given->patch->vertices + vertex * survey->stride +
                           (attribute ? vertex_offset(survey->given->format, attribute) : 0);
    const float *floats = (const float *)bytes;
    return attribute == VERTEX_COLOR ? vec3_scale(VEC3(bytes[0], bytes[1], bytes[2]), 1.0 / 255)
           : attribute == VERTEX_UV  ? VEC3(floats[0], floats[1], 0)
                                     : vec3_from_floats(floats);
}

static Vec3 attribute_at(const Survey *survey, const Place *place, VertexFormat attribute) {
    Vec3 sum = VEC3(0, 0, 0);
    for (int i = 0; i < 3; i++) {
        sum = vec3_along(sum, attribute_of(survey, place->vertices[i], attribute),
                         place->weights.at[i]);
    }
    return attribute == VERTEX_NORMAL ? vec3_unit(sum) : sum;
}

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
    const uint32_t *vertices = survey->given->coarse.vertices + (size_t)triangle * 3;
    const Vec3 corners[] = {position_of(survey, vertices[0]), position_of(survey, vertices[1]),
                            position_of(survey, vertices[2])};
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

// A nearer triangle would change nothing that is measured.
static bool is_settled(const Survey *survey, const Search *search) {
    return search->is_inside && search->squared_gap <= survey->shape * survey->shape;
}

static Search find_nearest(const Survey *survey, Vec3 point, uint32_t start) {
    Search search = {point, start, VEC3(1, 0, 0), INFINITY};
    try_triangle(survey, &search, start);
    for (uint32_t around = DETAIL_NONE; around != search.triangle;) {
        around = search.triangle;
        int nearest = vec3_largest_axis(search.weights);
        for (size_t i = 0; i < 3; i++) {
            uint32_t look = survey->given->coarse.looks[(size_t)around * 3 + (nearest + i) % 3];
            FAN_EACH (corner, &survey->coarse_fans, look) {
                if (is_settled(survey, &search)) {
                    return search;
                }
                try_triangle(survey, &search, *corner / 3);
            }
        }
    }
    return search;
}

static Vec3 difference(const Survey *survey, const Place *a, const Place *b,
                       VertexFormat attribute) {
    return vec3_sub(attribute_at(survey, a, attribute), attribute_at(survey, b, attribute));
}

static double perimeter(const Survey *survey, const uint32_t *vertices, VertexFormat attribute) {
    double sum = 0;
    for (int i = 0; i < 3; i++) {
        sum += vec3_length(vec3_sub(attribute_of(survey, vertices[i], attribute),
                                    attribute_of(survey, vertices[(i + 1) % 3], attribute)));
    }
    return sum;
}

// Returns the coarse triangle that is nearest.
static uint32_t compare(Survey *survey, const Place *fine, uint32_t start, bool has_one_normal) {
    VertexFormat format = survey->given->format;
    Search search = find_nearest(survey, attribute_at(survey, fine, 0), start);
    Place coarse = {survey->given->coarse.vertices + (size_t)search.triangle * 3, search.weights};
    survey->shape = greater(survey->shape, sqrt(search.squared_gap));

    double reach = INFINITY;
    for (int i = 0; i < 3; i++) {
        reach = lesser(
            reach, vec3_length(vec3_sub(position_of(survey, coarse.vertices[i]), search.point)));
    }
    if (has_one_normal) {
        double turn = vec3_length(difference(survey, fine, &coarse, VERTEX_NORMAL));
        survey->shading = greater(survey->shading, NORMAL_WEIGHT * turn * reach);
    }
    if (format & VERTEX_COLOR) {
        double change = vec3_largest(vec3_abs(difference(survey, fine, &coarse, VERTEX_COLOR)));
        survey->shading = greater(survey->shading, COLOR_WEIGHT * change * reach);
    }
    if (format & VERTEX_UV) {
        double share = vec3_length(difference(survey, fine, &coarse, VERTEX_UV)) /
                       greater(perimeter(survey, coarse.vertices, VERTEX_UV), 1e-9);
        survey->sliding =
            greater(survey->sliding, lesser(1, share) * perimeter(survey, coarse.vertices, 0));
    }
    return search.triangle;
}

// Gives each look the coarse triangle nearest to it, or DETAIL_NONE if its piece has vanished.
static void compare_vertices(Survey *survey, uint32_t *nearest) {
    const Simplification *given = survey->given;
    g_auto(Fans) fans = fans_new(given->fine.looks, given->fine.corner_count, given->look_count);
    g_autofree uint32_t *reached = g_new(uint32_t, given->look_count);
    size_t count = 0;
    for (uint32_t look = 0; look < given->look_count; look++) {
        nearest[look] = DETAIL_NONE;
        if (fan_size(&survey->coarse_fans, look) > 0) {
            nearest[look] = survey->coarse_fans.places[survey->coarse_fans.starts[look]] / 3;
            reached[count++] = look;
        }
    }
    for (size_t next = 0; next < count; next++) {
        FAN_EACH (corner, &fans, reached[next]) {
            for (uint32_t other = *corner / 3 * 3; other < *corner / 3 * 3 + 3; other++) {
                uint32_t look = given->fine.looks[other], vertex = given->fine.vertices[other];
                if (nearest[look] == DETAIL_NONE) {
                    Place place = {(uint32_t[]){vertex, vertex, vertex}, VEC3(1, 0, 0)};
                    nearest[look] = compare(survey, &place, nearest[reached[next]],
                                            fan_size(given->wedges, look) == 1);
                    reached[count++] = look;
                }
            }
        }
    }
}

// A vertex on a crease has several normals, so the triangles there are compared at their middles.
// Returns the area that has vanished.
static double compare_triangles(Survey *survey, const uint32_t *nearest) {
    const Simplification *given = survey->given;
    double vanished = 0;
    for (size_t first = 0; first < given->fine.corner_count; first += 3) {
        const uint32_t *looks = given->fine.looks + first, *vertices = given->fine.vertices + first;
        if (nearest[looks[0]] == DETAIL_NONE) {
            Vec3 corner = position_of(survey, vertices[0]);
            vanished += vec3_length(vec3_cross(vec3_sub(position_of(survey, vertices[1]), corner),
                                               vec3_sub(position_of(survey, vertices[2]), corner)));
        } else if (fan_size(given->wedges, looks[0]) + fan_size(given->wedges, looks[1]) +
                       fan_size(given->wedges, looks[2]) >
                   3) {
            compare(survey, &(Place){vertices, VEC3(1.0 / 3, 1.0 / 3, 1.0 / 3)}, nearest[looks[0]],
                    true);
        }
    }
    return vanished / 2;
}

Stray stray_measure(const Simplification *simplification) {
    const Corners *coarse = &simplification->coarse;
    Survey survey = {simplification, vertex_size(simplification->format),
                     fans_new(coarse->looks, coarse->corner_count, simplification->look_count)};
    g_autofree uint32_t *nearest = g_new0(uint32_t, simplification->look_count);
    compare_vertices(&survey, nearest);
    double vanished = compare_triangles(&survey, nearest);
    fans_clear(&survey.coarse_fans);
    double plain = greater(greater(survey.shape, survey.shading), sqrt(vanished) / VANISHING_SIDE);
    return (Stray){plain, greater(plain, survey.sliding)};
}

#include "geometry/quadrics.h"

#include <string.h>

#include "geometry/stray.h"

// The squares of linear functions of a position, each times an area, summed.
typedef struct {
    double xx, yy, zz, xy, xz, yz, x, y, z, constant, area;
} Quadric;

typedef struct {
    Vec3 slope;
    double offset;
} Linear;

enum { UV_CHANNELS = 2 };

// Quadrics know only mean errors, and it is mostly the worst error of shading that limits a form.
#define ATTRIBUTE_WEIGHT 2

struct Quadrics {
    const Skin *skin;
    size_t channels, shading_channels; // a normal, a colour and an opacity, and then the UVs
    Vec3 *positions;                   // of each vertex, from the first
    double *values;                    // of each vertex's channels, weighted
    Quadric *shapes;                   // of each point
    Quadric *shading, *sliding; // of each vertex: the channels' squares. Without UVs, no sliding
    Linear *sums;               // of each vertex's channels, times areas
};

static void add_square(Quadric *q, Linear linear, double area) {
    Vec3 n = linear.slope, an = vec3_scale(n, area);
    q->xx += an.x * n.x;
    q->yy += an.y * n.y;
    q->zz += an.z * n.z;
    q->xy += an.x * n.y;
    q->xz += an.x * n.z;
    q->yz += an.y * n.z;
    q->x += an.x * linear.offset;
    q->y += an.y * linear.offset;
    q->z += an.z * linear.offset;
    q->constant += area * linear.offset * linear.offset;
}

static void add_quadric(Quadric *q, const Quadric *r) {
    *q = (Quadric){
        q->xx + r->xx,    q->yy + r->yy, q->zz + r->zz, q->xy + r->xy, q->xz + r->xz,
        q->yz + r->yz,    q->x + r->x,   q->y + r->y,   q->z + r->z,   q->constant + r->constant,
        q->area + r->area};
}

static double evaluate(const Quadric *q, Vec3 p) {
    return p.x * (q->xx * p.x + 2 * (q->xy * p.y + q->xz * p.z + q->x)) +
           p.y * (q->yy * p.y + 2 * (q->yz * p.z + q->y)) + p.z * (q->zz * p.z + 2 * q->z) +
           q->constant;
}

static void add_linear(Linear *sum, Linear linear, double weight) {
    *sum = (Linear){vec3_along(sum->slope, linear.slope, weight),
                    sum->offset + linear.offset * weight};
}

// The length that a unit of UV stands for, on the whole.
static double uv_length(const Skin *skin, VertexFormat set) {
    const PackedMesh *patch = skin->patch;
    double length = 0, in_uvs = 0;
    for (uint32_t corner = 0; corner < patch->index_count; corner++) {
        uint32_t a = patch->indices[corner], b = patch->indices[next_corner(corner)];
        length += vec3_length(vec3_sub(skin_position(skin, a), skin_position(skin, b)));
        in_uvs += vec3_length(vec3_sub(skin_read(skin, patch->vertices, a, set),
                                       skin_read(skin, patch->vertices, b, set)));
    }
    return in_uvs > 0 ? length / in_uvs : 0;
}

static void read_channels(Quadrics *quadrics, VertexFormat attribute, size_t first, size_t count,
                          double weight) {
    const Skin *skin = quadrics->skin;
    for (uint32_t vertex = 0; vertex < skin->patch->vertex_count; vertex++) {
        Vec3 value = vec3_scale(skin_read(skin, skin->patch->vertices, vertex, attribute), weight);
        memcpy(quadrics->values + vertex * quadrics->channels + first, value.at,
               count * sizeof(double));
    }
}

static void add_triangle(Quadrics *quadrics, const uint32_t vertices[3]) {
    Vec3 corner = quadrics->positions[vertices[0]];
    Vec3 first = vec3_sub(quadrics->positions[vertices[1]], corner);
    Vec3 second = vec3_sub(quadrics->positions[vertices[2]], corner);
    Vec3 normal = vec3_cross(first, second);
    double twice_area = vec3_length(normal), share = twice_area / 6;
    if (!(twice_area > 0)) {
        return;
    }
    normal = vec3_scale(normal, 1 / twice_area);
    Quadric shape = {.area = share}, shading = shape, sliding = shape;
    add_square(&shape, (Linear){normal, -vec3_dot(normal, corner)}, share);

    // The slopes of the weights of the second and third corners.
    Vec3 slopes[] = {vec3_scale(vec3_cross(second, normal), 1 / twice_area),
                     vec3_scale(vec3_cross(normal, first), 1 / twice_area)};
    size_t channels = quadrics->channels;
    for (size_t channel = 0; channel < channels; channel++) {
        const double *values = quadrics->values + channel;
        double start = values[vertices[0] * channels];
        Vec3 slope = vec3_along(vec3_scale(slopes[0], values[vertices[1] * channels] - start),
                                slopes[1], values[vertices[2] * channels] - start);
        Linear linear = {slope, start - vec3_dot(slope, corner)};
        add_square(channel < quadrics->shading_channels ? &shading : &sliding, linear, share);
        for (int i = 0; i < 3; i++) {
            add_linear(&quadrics->sums[vertices[i] * channels + channel], linear, share);
        }
    }
    for (int i = 0; i < 3; i++) {
        add_quadric(&quadrics->shapes[quadrics->skin->point_of[vertices[i]]], &shape);
        add_quadric(&quadrics->shading[vertices[i]], &shading);
        if (quadrics->sliding) {
            add_quadric(&quadrics->sliding[vertices[i]], &sliding);
        }
    }
}

Quadrics *quadrics_new(const Skin *skin) {
    size_t count = skin->patch->vertex_count, shading = skin->format & VERTEX_COLOR ? 6 : 3;
    shading += skin->format & VERTEX_OPACITY ? 1 : 0;
    bool has_uvs = skin->format & (VERTEX_UV | VERTEX_UV2);
    size_t second_uvs = shading + (skin->format & VERTEX_UV ? UV_CHANNELS : 0);
    size_t channels = second_uvs + (skin->format & VERTEX_UV2 ? UV_CHANNELS : 0);
    Quadrics *quadrics = g_new(Quadrics, 1);
    *quadrics = (Quadrics){skin,
                           channels,
                           shading,
                           g_new(Vec3, count),
                           g_new(double, count *channels),
                           g_new0(Quadric, skin->point_count),
                           g_new0(Quadric, count),
                           has_uvs ? g_new0(Quadric, count) : NULL,
                           g_new0(Linear, count * channels)};
    for (uint32_t vertex = 0; vertex < count; vertex++) {
        quadrics->positions[vertex] = vec3_sub(skin_position(skin, vertex), skin_position(skin, 0));
    }
    // A squared difference times an area is the square of a blot.
    double blot_weight = ATTRIBUTE_WEIGHT * USUAL_SHIFT / USUAL_BLOT;
    read_channels(quadrics, VERTEX_NORMAL, 0, 3, blot_weight * TURN_DIFFERENCE);
    if (skin->format & VERTEX_COLOR) {
        read_channels(quadrics, VERTEX_COLOR, 3, 3, blot_weight);
    }
    if (skin->format & VERTEX_OPACITY) {
        read_channels(quadrics, VERTEX_OPACITY, 6, 1, blot_weight);
    }
    if (skin->format & VERTEX_UV) {
        read_channels(quadrics, VERTEX_UV, shading, UV_CHANNELS, uv_length(skin, VERTEX_UV));
    }
    if (skin->format & VERTEX_UV2) {
        read_channels(quadrics, VERTEX_UV2, second_uvs, UV_CHANNELS, uv_length(skin, VERTEX_UV2));
    }
    for (size_t first = 0; first < skin->patch->index_count; first += 3) {
        add_triangle(quadrics, skin->patch->indices + first);
    }
    return quadrics;
}

void quadrics_free(Quadrics *quadrics) {
    g_free(quadrics->positions);
    g_free(quadrics->values);
    g_free(quadrics->shapes);
    g_free(quadrics->shading);
    g_free(quadrics->sliding);
    g_free(quadrics->sums);
    g_free(quadrics);
}

void quadrics_hold_edge(Quadrics *quadrics, uint32_t corner, double weight) {
    const Skin *skin = quadrics->skin;
    const uint32_t *indices = skin->patch->indices;
    const uint32_t ends[] = {indices[corner], indices[next_corner(corner)]};
    Vec3 start = quadrics->positions[ends[0]],
         facing = skin_facing(skin, indices + corner - corner % 3);
    Vec3 run = vec3_sub(quadrics->positions[ends[1]], start);
    const Vec3 normals[] = {vec3_unit(facing), vec3_unit(vec3_cross(run, facing))};
    for (int i = 0; i < 4; i++) {
        Quadric *shape = &quadrics->shapes[skin->point_of[ends[i / 2]]];
        add_square(shape, (Linear){normals[i % 2], -vec3_dot(normals[i % 2], start)},
                   weight * shape->area);
    }
}

double quadrics_shape_cost(const Quadrics *quadrics, uint32_t from, uint32_t to) {
    const Quadric *shape = &quadrics->shapes[quadrics->skin->point_of[from]];
    return fabs(evaluate(shape, quadrics->positions[to])) / (shape->area + DBL_MIN);
}

// The squared differences between some channels of `to`, and what those of `from` would be there.
static double channel_cost(const Quadrics *quadrics, const Quadric *squares, uint32_t from,
                           uint32_t to, size_t first, size_t end) {
    Vec3 position = quadrics->positions[to];
    const double *values = quadrics->values + to * quadrics->channels;
    const Linear *sums = quadrics->sums + from * quadrics->channels;
    double cost = evaluate(squares, position);
    for (size_t i = first; i < end; i++) {
        cost += values[i] * (values[i] * squares->area -
                             2 * (vec3_dot(sums[i].slope, position) + sums[i].offset));
    }
    return fabs(cost);
}

double quadrics_surface_cost(const Quadrics *quadrics, uint32_t from, uint32_t to) {
    size_t split = quadrics->shading_channels;
    double cost = channel_cost(quadrics, &quadrics->shading[from], from, to, 0, split);
    if (quadrics->sliding) {
        const Quadric *sliding = &quadrics->sliding[from];
        cost += channel_cost(quadrics, sliding, from, to, split, quadrics->channels) /
                (sliding->area + DBL_MIN);
    }
    return cost;
}

static void pour(Quadric *all, uint32_t from, uint32_t to) {
    add_quadric(&all[to], &all[from]);
    all[from] = (Quadric){0};
}

void quadrics_merge(Quadrics *quadrics, uint32_t from, uint32_t to) {
    pour(quadrics->shapes, quadrics->skin->point_of[from], quadrics->skin->point_of[to]);
    pour(quadrics->shading, from, to);
    if (quadrics->sliding) {
        pour(quadrics->sliding, from, to);
    }
    for (size_t i = 0; i < quadrics->channels; i++) {
        Linear *sum = &quadrics->sums[from * quadrics->channels + i];
        add_linear(&quadrics->sums[to * quadrics->channels + i], *sum, 1);
        *sum = (Linear){0};
    }
}

#include "geometry/primitives.h"

// A unit square on which a texture stands upright, seen from the front.
static void add_square(MeshBuilder *builder, Vec3 normal, Vec3 up, double offset) {
    Vec3 right = vec3_cross(up, normal);
    uint32_t corners[2][2];
    for (int v = 0; v < 2; v++) {
        for (int u = 0; u < 2; u++) {
            Vec3 position =
                vec3_along(vec3_along(vec3_scale(normal, offset), right, u - 0.5), up, 0.5 - v);
            corners[v][u] = builder_add_vertex(builder, position, normal, u, v);
        }
    }
    builder_add_triangle(builder, corners[1][0], corners[1][1], corners[0][1]);
    builder_add_triangle(builder, corners[1][0], corners[0][1], corners[0][0]);
}

static void add_box(MeshBuilder *builder) {
    for (int sign = 1; sign >= -1; sign -= 2) {
        add_square(builder, VEC3(sign, 0, 0), VEC3(0, 1, 0), 0.5);
        add_square(builder, VEC3(0, sign, 0), VEC3(0, 0, -sign), 0.5);
        add_square(builder, VEC3(0, 0, sign), VEC3(0, 1, 0), 0.5);
    }
}

// Starts at the back, so that a texture's seam is there and its middle faces +Z. Rounding makes
// the two ends meet exactly.
static Vec3 around_y(double turn) {
    double angle = 2 * M_PI * turn;
    return VEC3(round(-sin(angle) * 1e12) / 1e12, 0, round(-cos(angle) * 1e12) / 1e12);
}

// One ring of a surface of revolution.
typedef struct {
    double radius, y;
    double outward, upward; // the normal
} Ring;

static void add_revolution(MeshBuilder *builder, const Ring *rings, int ring_count, int slices) {
    uint32_t first = builder_vertex_count(builder);
    for (int r = 0; r < ring_count; r++) {
        const Ring *ring = &rings[r];
        for (int slice = 0; slice <= slices; slice++) {
            // A pole has one vertex for each triangle that meets there, in its middle.
            double u = (slice + (ring->radius == 0 ? 0.5 : 0)) / slices;
            Vec3 out = around_y(u);
            builder_add_vertex(builder, vec3_along(VEC3(0, ring->y, 0), out, ring->radius),
                               vec3_unit(vec3_along(VEC3(0, ring->upward, 0), out, ring->outward)),
                               u, (double)r / (ring_count - 1));
        }
    }
    for (int r = 0; r + 1 < ring_count; r++) {
        for (int slice = 0; slice < slices; slice++) {
            uint32_t top = first + (uint32_t)(r * (slices + 1) + slice);
            uint32_t bottom = top + (uint32_t)slices + 1;
            if (rings[r].radius == 0) {
                builder_add_triangle(builder, top, bottom, bottom + 1);
                continue;
            }
            builder_add_triangle(builder, top, bottom, top + 1);
            if (rings[r + 1].radius != 0) {
                builder_add_triangle(builder, top + 1, bottom, bottom + 1);
            }
        }
    }
}

static void add_sphere(MeshBuilder *builder, int slices, int stacks) {
    g_autofree Ring *rings = g_new(Ring, stacks + 1);
    for (int stack = 0; stack <= stacks; stack++) {
        double angle = M_PI * stack / stacks;
        double radius = stack == stacks ? 0 : sin(angle);
        rings[stack] = (Ring){radius, cos(angle), radius, cos(angle)};
    }
    add_revolution(builder, rings, stacks + 1, slices);
}

// `side` is 1 for the top and -1 for the bottom.
static void add_cap(MeshBuilder *builder, int slices, int side) {
    Vec3 normal = VEC3(0, side, 0), middle = vec3_scale(normal, 0.5);
    uint32_t center = builder_add_vertex(builder, middle, normal, 0.5, 0.5);
    for (int slice = 0; slice < slices; slice++) {
        Vec3 out = around_y((double)slice / slices);
        uint32_t rim = builder_add_vertex(builder, vec3_add(middle, out), normal, (1 + out.x) / 2,
                                          (1 + side * out.z) / 2);
        uint32_t next = center + 1 + (uint32_t)((slice + 1) % slices);
        builder_add_triangle(builder, center, side > 0 ? rim : next, side > 0 ? next : rim);
    }
}

static void add_tube(MeshBuilder *builder, const Primitive *primitive, double top_radius) {
    double upward = 1 - top_radius;
    const Ring rings[] = {{top_radius, 0.5, 1, upward}, {1, -0.5, 1, upward}};
    add_revolution(builder, rings, 2, primitive->slices);
    if (primitive->caps && top_radius > 0) {
        add_cap(builder, primitive->slices, 1);
    }
    if (primitive->caps) {
        add_cap(builder, primitive->slices, -1);
    }
}

// Returns its first vertex. A texture lies on it as on the square around the disk.
static uint32_t add_circle(MeshBuilder *builder, uint32_t count, double radius) {
    uint32_t first = builder_vertex_count(builder);
    for (uint32_t i = 0; i < count; i++) {
        Vec3 out = around_y((double)i / count);
        Vec3 at = VEC3(-out.z * radius, -out.x * radius, 0);
        builder_add_vertex(builder, at, VEC3(0, 0, 1), (1 + at.x) / 2, (1 - at.y) / 2);
    }
    return first;
}

static void add_disk(MeshBuilder *builder, uint32_t slices, double hole) {
    uint32_t outer = add_circle(builder, slices, 1);
    uint32_t inner = add_circle(builder, hole > 0 ? slices : 1, hole);
    for (uint32_t slice = 0; slice < slices; slice++) {
        uint32_t next = (slice + 1) % slices;
        builder_add_triangle(builder, inner + (hole > 0 ? slice : 0), outer + slice, outer + next);
        if (hole > 0) {
            builder_add_triangle(builder, inner + slice, outer + next, inner + next);
        }
    }
}

Mesh primitive_size(const Primitive *primitive) {
    size_t slices = (size_t)primitive->slices, stacks = (size_t)primitive->stacks;
    size_t is_wide = primitive->kind == PRIMITIVE_CYLINDER || primitive->hole > 0;
    size_t caps = primitive->caps ? 1 + is_wide : 0;
    switch (primitive->kind) {
    case PRIMITIVE_SPHERE:
        return (Mesh){.vertex_count = (slices + 1) * (stacks + 1),
                      .element_count = 2 * slices * (stacks - 1)};
    case PRIMITIVE_DISK:
        return (Mesh){.vertex_count = slices + (is_wide ? slices : 1),
                      .element_count = slices * (1 + is_wide)};
    case PRIMITIVE_CYLINDER:
    case PRIMITIVE_CONE:
        return (Mesh){.vertex_count = (slices + 1) * (2 + caps),
                      .element_count = slices * (1 + is_wide + caps)};
    default:
        return (Mesh){0};
    }
}

Mesh primitive_build(const Primitive *primitive) {
    MeshBuilder builder = {0};
    Mesh size = primitive_size(primitive);
    builder_reserve(&builder, size.vertex_count, size.element_count);
    switch (primitive->kind) {
    case PRIMITIVE_BOX:
        add_box(&builder);
        break;
    case PRIMITIVE_PLANE:
        add_square(&builder, VEC3(0, 0, 1), VEC3(0, 1, 0), 0);
        break;
    case PRIMITIVE_DISK:
        add_disk(&builder, (uint32_t)primitive->slices, primitive->hole);
        break;
    case PRIMITIVE_SPHERE:
        add_sphere(&builder, primitive->slices, primitive->stacks);
        break;
    case PRIMITIVE_CYLINDER:
    case PRIMITIVE_CONE:
        add_tube(&builder, primitive, primitive->kind == PRIMITIVE_CYLINDER);
        break;
    }
    return builder_finish(&builder);
}

#include "geometry/cross_section.h"

#include "geometry/loops.h"
#include "geometry/numbering.h"
#include "geometry/polygon.h"
#include "geometry/region.h"

// Up to this many corners, cutting off ears is several times quicker than a sweep.
enum { FEW_CORNERS = 256 };
static const RegionLimits LIMITS = {.points = 1 << 18, .crossings = 1 << 14};

typedef struct {
    const CrossSection *section;
    const Mesh *mesh;
    Numbering edges;
    LIST(Vec3) points; // where each of those meets the plane, in the section's frame
    LIST(LoopSegment) segments;
} Tracing;

CrossSection cross_section_new(HalfSpace half, Vec3 near) {
    double length = vec3_length(half.normal);
    Vec3 out = vec3_scale(half.normal, -1 / length);
    Vec3 aside = AFFINE_IDENTITY.axes[(vec3_largest_axis(vec3_abs(out)) + 1) % 3];
    Vec3 up = vec3_unit(vec3_cross(out, aside));
    return (CrossSection){half,
                          {{vec3_cross(up, out), up, out},
                           vec3_along(near, out, half_space_height(&half, near) / length)}};
}

static uint32_t crossing(Tracing *tracing, size_t triangle, const double heights[3], size_t from) {
    const Mesh *mesh = tracing->mesh;
    size_t to = (from + 1) % 3;
    uint32_t number = numbering_add(&tracing->edges, key_of_edge(mesh_vertex(mesh, triangle, from),
                                                                 mesh_vertex(mesh, triangle, to)));
    if (number == tracing->points.count) {
        const Affine *frame = &tracing->section->frame;
        Vec3 start = mesh_corner(mesh, triangle, from);
        Vec3 point = vec3_along(vec3_sub(start, frame->origin),
                                vec3_sub(mesh_corner(mesh, triangle, to), start),
                                heights[from] / (heights[from] - heights[to]));
        list_push(&tracing->points,
                  VEC3(vec3_dot(point, frame->axes[0]), vec3_dot(point, frame->axes[1]), 0));
    }
    return number;
}

// A corner in the plane counts as inside, so a triangle has two edges that cross, or none.
static void trace_triangle(Tracing *tracing, size_t triangle) {
    double heights[3];
    for (size_t i = 0; i < 3; i++) {
        heights[i] =
            half_space_height(&tracing->section->half, mesh_corner(tracing->mesh, triangle, i));
    }
    LoopSegment segment = {NUMBER_NONE};
    for (size_t i = 0; i < 3; i++) {
        bool inside = heights[i] >= 0;
        if (inside != (heights[(i + 1) % 3] >= 0)) {
            *(inside ? &segment.to : &segment.from) = crossing(tracing, triangle, heights, i);
        }
    }
    if (segment.from != NUMBER_NONE) {
        list_push(&tracing->segments, segment);
    }
}

static bool may_cross(const CrossSection *section, const Box *box) {
    Heights heights = half_space_heights(&section->half, box);
    double rounding = (heights.high - heights.low + fabs(section->half.offset)) * 1e-12;
    return heights.low <= rounding && heights.high >= -rounding;
}

static Outline trace(const CrossSection *section, const Solids *solids, const Solid *solid) {
    Tracing tracing = {section, &solids->mesh};
    size_t end = solid->first + solid->count;
    for (size_t run = solid->first / RUN_TRIANGLES; run * RUN_TRIANGLES < end; run++) {
        if (!may_cross(section, &solids->runs[run])) {
            continue;
        }
        size_t start = run * RUN_TRIANGLES;
        for (size_t i = MAX(start, solid->first); i < MIN(start + RUN_TRIANGLES, end); i++) {
            trace_triangle(&tracing, i);
        }
    }
    Outline outline = loops_join(tracing.points.items, tracing.points.count, tracing.segments.items,
                                 tracing.segments.count);
    numbering_clear(&tracing.edges);
    list_free(&tracing.points);
    list_free(&tracing.segments);
    return outline;
}

// Gives the number of the first.
static uint32_t add_points(CrossSection *section, const OutlinePoint *points, size_t count) {
    uint32_t first = (uint32_t)(section->positions.count / 3);
    for (size_t i = 0; i < count * 3; i++) {
        list_push(&section->positions, (float)points[i / 3].at.at[i % 3]);
    }
    return first;
}

static void fill_polygon(CrossSection *section, const OutlinePoint *points, uint32_t count) {
    double area = 0;
    for (uint32_t i = 0; i < count; i++) {
        area += vec3_cross(points[i].at, points[(i + 1) % count].at).z;
    }
    uint32_t first = add_points(section, points, count), corners[FEW_CORNERS];
    for (uint32_t i = 0; i < count; i++) {
        corners[i] = first + (area < 0 ? count - 1 - i : i);
    }
    list_reserve(&section->indices, section->indices.count + (size_t)count * 3);
    uint8_t edges[FEW_CORNERS];
    g_autoptr(PolygonCutter) cutter = polygon_cutter_new(section->positions.items);
    CutTriangles into = {section->indices.items + section->indices.count, edges};
    section->indices.count += 3 * polygon_cut(cutter, corners, count, into);
}

static bool fill_outline(CrossSection *section, const Outline *outline) {
    g_auto(Region) region = {0};
    if (!region_fill_within(&region, outline, LIMITS)) {
        return false;
    }
    uint32_t first = add_points(section, region.points.items, region.points.count);
    LIST_EACH (index, &region.indices) {
        list_push(&section->indices, first + *index);
    }
    return true;
}

bool cross_section_add(CrossSection *section, const Solids *solids, const Solid *solid) {
    if (!may_cross(section, &solid->bounds)) {
        return true;
    }
    g_auto(Outline) outline = trace(section, solids, solid);
    size_t count = outline.points.count;
    if (outline.ends.count != 1 || count < 3 || count > FEW_CORNERS) {
        return fill_outline(section, &outline);
    }
    fill_polygon(section, outline.points.items, (uint32_t)count);
    return true;
}

bool cross_section_normalize(CrossSection *section) {
    const Mesh mesh = {TOPOLOGY_TRIANGLES, .positions = section->positions.items,
                       .indices = section->indices.items};
    double area = 0;
    for (size_t i = 0; i < section->indices.count / 3; i++) {
        area += mesh_twice_area(&mesh, i).z / 2;
    }
    if (!(area > 0)) {
        return false;
    }
    double side = sqrt(area);
    LIST_EACH (coordinate, &section->positions) {
        *coordinate = (float)(*coordinate / side);
    }
    for (int axis = 0; axis < 3; axis++) {
        section->frame.axes[axis] = vec3_scale(section->frame.axes[axis], side);
    }
    return true;
}

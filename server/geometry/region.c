// GLU's tessellator does the work. It needs no GL context.

#include "geometry/region.h"

#include <GL/glu.h>

#include "geometry/numbering.h"

typedef struct {
    Region *region;
    Numbering places;
    bool failed;
} Filling;

typedef struct {
    Vec3 from, to;
} Segment;

static bool straddles(const Segment *segment, const Segment *line) {
    Vec3 along = vec3_sub(line->to, line->from);
    return vec3_cross(along, vec3_sub(segment->from, line->from)).z *
               vec3_cross(along, vec3_sub(segment->to, line->from)).z <
           0;
}

static int compare_left_ends(const void *first, const void *second) {
    const Segment *a = first, *b = second;
    return (a->from.x > b->from.x) - (a->from.x < b->from.x);
}

// Each runs rightward, and they are in the order of their left ends.
static Segment *sorted_segments(const Outline *outline) {
    Segment *segments = g_new(Segment, outline->points.count);
    size_t start = 0;
    LIST_EACH (end, &outline->ends) {
        for (size_t i = start; i < *end; i++) {
            Vec3 a = outline->points.items[i].at;
            Vec3 b = outline->points.items[i + 1 < *end ? i + 1 : start].at;
            segments[i] = a.x < b.x ? (Segment){a, b} : (Segment){b, a};
        }
        start = *end;
    }
    qsort(segments, outline->points.count, sizeof *segments, compare_left_ends);
    return segments;
}

static bool is_tangled(const Outline *outline, size_t most_crossings) {
    g_autofree Segment *segments = sorted_segments(outline);
    const Segment *end = segments + outline->points.count;
    size_t crossings = 0;
    for (const Segment *a = segments; a < end && crossings <= most_crossings; a++) {
        for (const Segment *b = a + 1; b < end && b->from.x <= a->to.x; b++) {
            crossings += straddles(a, b) && straddles(b, a);
        }
    }
    return crossings > most_crossings;
}

// GLU's name for the point, which must not be NULL. Where contours meet there is a corner.
static void *add_point(Filling *filling, OutlinePoint point) {
    uint32_t number = numbering_add(&filling->places, key_of_point(point.at));
    if (number == filling->region->points.count) {
        list_push(&filling->region->points, point);
    } else {
        filling->region->points.items[number].smooth = false;
    }
    return GUINT_TO_POINTER(number + 1);
}

static void on_crossing(const GLdouble at[3], void *sources[4] G_GNUC_UNUSED,
                        const GLfloat weights[4] G_GNUC_UNUSED, void **name, void *filling) {
    *name = add_point(filling, (OutlinePoint){VEC3(at[0], at[1], 0)});
}

static void on_vertex(void *name, void *data) {
    Region *region = ((Filling *)data)->region;
    list_push(&region->indices, GPOINTER_TO_UINT(name) - 1);
    if (region->indices.count % 3 == 0) {
        // Crossings that are distinct as doubles may be one point as floats.
        const uint32_t *last = list_last(&region->indices) - 2;
        bool collapsed = last[0] == last[1] || last[1] == last[2] || last[2] == last[0];
        region->indices.count -= collapsed ? 3 : 0;
    }
}

// Asking for edge flags makes GLU give separate triangles, and no strips or fans.
static void on_edge_flag(GLboolean flag G_GNUC_UNUSED) {
}

static void on_error(GLenum code G_GNUC_UNUSED, void *filling) {
    ((Filling *)filling)->failed = true;
}

typedef void (*AnyCallback)(void);

static void tessellate(GLUtesselator *tessellator, const Outline *outline, Filling *filling) {
    gluTessProperty(tessellator, GLU_TESS_WINDING_RULE, GLU_TESS_WINDING_NONZERO);
    gluTessNormal(tessellator, 0, 0, 1);
    gluTessCallback(tessellator, GLU_TESS_COMBINE_DATA, (AnyCallback)on_crossing);
    gluTessCallback(tessellator, GLU_TESS_VERTEX_DATA, (AnyCallback)on_vertex);
    gluTessCallback(tessellator, GLU_TESS_EDGE_FLAG, (AnyCallback)on_edge_flag);
    gluTessCallback(tessellator, GLU_TESS_ERROR_DATA, (AnyCallback)on_error);
    gluTessBeginPolygon(tessellator, filling);
    size_t next = 0;
    LIST_EACH (end, &outline->ends) {
        gluTessBeginContour(tessellator);
        for (; next < *end; next++) {
            OutlinePoint *point = &outline->points.items[next];
            gluTessVertex(tessellator, point->at.at, add_point(filling, *point));
        }
        gluTessEndContour(tessellator);
    }
    gluTessEndPolygon(tessellator);
}

bool region_fill(Region *region, const Outline *outline) {
    return region_fill_within(region, outline,
                              (RegionLimits){REGION_MOST_POINTS, REGION_MOST_CROSSINGS});
}

bool region_fill_within(Region *region, const Outline *outline, RegionLimits limits) {
    if (outline->points.count == 0) {
        return true;
    }
    bool bearable =
        outline->points.count <= limits.points && !is_tangled(outline, limits.crossings);
    GLUtesselator *tessellator = bearable ? gluNewTess() : NULL;
    if (!tessellator) {
        return false;
    }
    Filling filling = {region};
    tessellate(tessellator, outline, &filling);
    gluDeleteTess(tessellator);
    numbering_clear(&filling.places);
    return !filling.failed;
}

void region_clear(Region *region) {
    list_free(&region->points);
    list_free(&region->indices);
}

// Whether things may show in a part of a picture.
#pragma once

#include "draw/camera.h"
#include "flat/snapshot.h"

// No line or point reaches further than this from its vertices, in pixels.
enum { STROKE_REACH = LIMIT_STROKE_PIXELS / 2 + 1 };

// The width of a line or the side of a point, in pixels. 0 for triangles.
double stroke_width(const Appearance *appearance, Topology topology);

// A thinner line is cut square at its vertices, which takes far fewer triangles.
static inline bool line_has_round_ends(double width) {
    return width > 2;
}

// How many pixels beyond its bounds an item may draw; or any item, if it is NULL.
double stroke_reach(const Item *item);

enum { SIDE_COUNT = 4, PLANE_COUNT = 6, ALL_PLANES = (1 << PLANE_COUNT) - 1 };

// A point p, counted from the eye, is inside where dot(normal, p) + offset is not negative.
typedef struct {
    Vec3 normal, absolute_normal;
    double offset;
} Plane;

typedef struct {
    const Camera *camera;
    Plane planes[PLANE_COUNT]; // the sides, then near and far
    double pixel_size;
    double finest; // a length that spans about a pixel at most, whichever way it lies
} Frustum;

Frustum frustum_new(const Camera *camera, Window window);

// Whether the box may come within `reach` pixels of the window. It adds to `inside` a bit for each
// plane that the box is wholly inside, and tests none whose bit is there.
bool frustum_reaches(const Frustum *frustum, const Box *box, double reach, unsigned *inside);

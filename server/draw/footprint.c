#include "draw/footprint.h"

Footprint footprint_of_box(const Camera *camera, const Box *box, const Affine *world) {
    Vec3 corners[8], size = box_size(box);
    corners[0] = camera_point(camera, world ? affine_point(world, box->min) : box->min);
    for (int axis = 0; axis < 3; axis++) {
        Vec3 edge = camera_direction(camera, (world ? world : &AFFINE_IDENTITY)->axes[axis]);
        for (int i = 0; i < 1 << axis; i++) {
            corners[i + (1 << axis)] = vec3_along(corners[i], edge, size.at[axis]);
        }
    }
    Footprint footprint = {{INFINITY, INFINITY, INFINITY, INFINITY},
                           {-INFINITY, -INFINITY, -INFINITY, -INFINITY},
                           INFINITY};
    for (int i = 0; i < 8; i++) {
        double scale = camera->orthographic ? 1 : 1 / -corners[i].z;
        double x = camera->cx + camera->fx * corners[i].x * scale;
        double y = camera->cy - camera->fy * corners[i].y * scale;
        const double along[] = {x, y, x + y, x - y};
        for (int axis = 0; axis < FOOTPRINT_AXES; axis++) {
            footprint.low[axis] = lesser(footprint.low[axis], along[axis]);
            footprint.high[axis] = greater(footprint.high[axis], along[axis]);
        }
        footprint.depth = lesser(footprint.depth, -corners[i].z);
    }
    return footprint;
}

Footprint footprint_of_sphere(const Camera *camera, Vec3 center, double radius) {
    Vec3 seen = camera_point(camera, center);
    double depth = -seen.z, squared = radius * radius, clearance = depth * depth - squared;
    Footprint footprint = {.depth = depth - radius};
    double cx = camera->cx, cy = camera->cy, x = camera->fx * seen.x, y = -camera->fy * seen.y;
    double fx2 = camera->fx * camera->fx, fy2 = camera->fy * camera->fy;
    const double middle[] = {cx, cy, cx + cy, cx - cy}, along[] = {x, y, x + y, x - y};
    const double length2[] = {fx2, fy2, fx2 + fy2, fx2 + fy2};
    double scale = camera->orthographic ? 1 : 1 / clearance;
    for (int axis = 0; footprint.depth > 0 && axis < FOOTPRINT_AXES; axis++) {
        // The two planes through the eye that touch it.
        double mean = camera->orthographic ? along[axis] : along[axis] * depth;
        double spread = radius * sqrt(camera->orthographic
                                          ? length2[axis]
                                          : along[axis] * along[axis] + length2[axis] * clearance);
        footprint.low[axis] = middle[axis] + (mean - spread) * scale;
        footprint.high[axis] = middle[axis] + (mean + spread) * scale;
    }
    return footprint;
}

void footprint_add_stroke(Footprint *footprint, const Camera *camera, double reach) {
    for (int axis = 0; axis < FOOTPRINT_AXES; axis++) {
        footprint->low[axis] -= axis < ALONG_SUM ? reach : 2 * reach;
        footprint->high[axis] += axis < ALONG_SUM ? reach : 2 * reach;
    }
    footprint->depth -= camera_pixel_size(camera) * (camera->orthographic ? 1 : footprint->depth);
}

#include "draw/camera.h"

#include <string.h>

#include "base/limits.h"

// Reversed float depth is as fine with this as with any other near plane. It is so small because a
// target may lie on the horizon.
#define NEAR_FRACTION 0x1p-28
#define FIT_MARGIN 1.12
// Any lens or depth that is smaller counts as this, so that dividing by it gives a number.
#define SMALLEST 1e-30

static Affine pose_of(const Viewpoint *viewpoint) {
    const Vec3 *given = viewpoint->axes;
    if (vec3_dot(given[0], given[0]) > 0) {
        return (Affine){{given[0], given[1], given[2]}, viewpoint->position};
    }
    Vec3 back = vec3_unit(vec3_sub(viewpoint->position, viewpoint->target));
    Vec3 right = vec3_cross(vec3_unit(viewpoint->up), back);
    if (vec3_length(right) < 1e-9) {
        // As if it had tipped over from looking down -Z.
        bool along_y = vec3_largest_axis(vec3_abs(back)) == 1;
        right = vec3_cross(along_y ? VEC3(0, 0, -back.y) : VEC3(0, 1, 0), back);
    }
    right = vec3_unit(right);
    return (Affine){{right, vec3_cross(back, right), back}, viewpoint->position};
}

static double power_of_two_above(double value) {
    return ldexp(1, ilogb(value) + 1);
}

// Automatic planes are powers of two, so that most edits and moves leave the projection alone.
static void choose_depths(Camera *camera, const Viewpoint *viewpoint, const Box *contents) {
    double distance = vec3_length(vec3_sub(viewpoint->target, viewpoint->position));
    double deepest = distance;
    if (!box_is_empty(contents)) {
        Vec3 back = camera->pose.axes[2];
        double reach = vec3_dot(vec3_sub(viewpoint->position, box_center(contents)), back) +
                       vec3_dot(box_size(contents), vec3_abs(back)) / 2;
        deepest = reach > 0 ? reach : distance;
    }
    camera->far = viewpoint->far > 0 ? greater(viewpoint->far, SMALLEST)
                                     : power_of_two_above(greater(deepest, viewpoint->near) * 1.01);
    camera->near = viewpoint->near > 0 || viewpoint->orthographic
                       ? viewpoint->near
                       : power_of_two_above(lesser(distance, camera->far)) * NEAR_FRACTION;
}

static double half_tangent(const Viewpoint *viewpoint) {
    return greater(tan(radians(viewpoint->fov) / 2), SMALLEST);
}

static Intrinsics intrinsics_of(const Viewpoint *viewpoint, int width, int height) {
    if (viewpoint_has_intrinsics(viewpoint)) {
        return intrinsics_fitted(&viewpoint->intrinsics, width, height);
    }
    double seen = viewpoint->orthographic ? greater(viewpoint->height, SMALLEST)
                                          : 2 * half_tangent(viewpoint);
    return (Intrinsics){height / seen, height / seen, (width - 1) / 2.0, (height - 1) / 2.0};
}

// So that those of a result can be given back in a request.
static Intrinsics within_limits(Intrinsics lens) {
    lens.fx = CLAMP(lens.fx, 1.0 / LIMIT_FOCAL_PIXELS, LIMIT_FOCAL_PIXELS);
    lens.fy = CLAMP(lens.fy, 1.0 / LIMIT_FOCAL_PIXELS, LIMIT_FOCAL_PIXELS);
    lens.cx = CLAMP(lens.cx, -LIMIT_OFFSET_PIXELS, LIMIT_OFFSET_PIXELS);
    lens.cy = CLAMP(lens.cy, -LIMIT_OFFSET_PIXELS, LIMIT_OFFSET_PIXELS);
    return lens;
}

Camera camera_new(const Viewpoint *viewpoint, const Box *contents, int width, int height) {
    Intrinsics lens = intrinsics_of(viewpoint, width, height);
    lens = viewpoint->orthographic ? lens : within_limits(lens);
    Camera camera = {
        .pose = pose_of(viewpoint),
        .target = viewpoint->target,
        .up = viewpoint->up,
        .width = width,
        .height = height,
        .orthographic = viewpoint->orthographic,
        .endless = !viewpoint->orthographic && !(viewpoint->far > 0),
        .fx = lens.fx,
        .fy = lens.fy,
        .cx = lens.cx,
        .cy = lens.cy,
    };
    choose_depths(&camera, viewpoint, contents);
    return camera;
}

Camera camera_resized(const Camera *camera, int width, int height) {
    double wider = (double)width / camera->width, taller = (double)height / camera->height;
    Camera resized = *camera;
    resized.width = width;
    resized.height = height;
    resized.fx *= wider;
    resized.fy *= taller;
    // The picture's corner stays, which is half a pixel before the first centre.
    resized.cx = camera->cx * wider + (wider - 1) / 2;
    resized.cy = camera->cy * taller + (taller - 1) / 2;
    return resized;
}

Camera camera_shifted(const Camera *camera, double dx, double dy) {
    Camera shifted = *camera;
    shifted.cx -= dx;
    shifted.cy -= dy;
    return shifted;
}

bool camera_draws_alike(const Camera *a, const Camera *b) {
    return affine_equal(&a->pose, &b->pose) && a->width == b->width && a->height == b->height &&
           a->orthographic == b->orthographic && a->fx == b->fx && a->fy == b->fy &&
           a->cx == b->cx && a->cy == b->cy && a->near == b->near && a->endless == b->endless &&
           (a->endless || a->far == b->far);
}

void viewpoint_fit(Viewpoint *viewpoint, const Box *box, double aspect) {
    Affine pose = pose_of(viewpoint);
    Vec3 center = box_is_empty(box) ? VEC3(0, 0, 0) : box_center(box);
    Vec3 size = box_is_empty(box) ? VEC3(0, 0, 0) : box_size(box);
    // A box too small to tell from its centre would put the eye on the target.
    if (!(vec3_length(size) > vec3_length(center) * 1e-12)) {
        size = vec3_scale(VEC3(1, 1, 1), greater(1, vec3_length(center) * 1e-12));
    }

    double radius = vec3_length(size) / 2;
    double half_height = 0, distance = 0;
    for (int corner = 0; corner < 8; corner++) {
        Vec3 offset = VEC3(corner & 1 ? size.x / 2 : -size.x / 2, //
                           corner & 2 ? size.y / 2 : -size.y / 2, //
                           corner & 4 ? size.z / 2 : -size.z / 2);
        double needed = greater(fabs(vec3_dot(offset, pose.axes[0])) / aspect,
                                fabs(vec3_dot(offset, pose.axes[1])));
        // The floor is for a rod seen end on.
        needed = greater(needed, radius / 100) * FIT_MARGIN;
        half_height = greater(half_height, needed);
        if (!viewpoint->orthographic) {
            distance = greater(distance,
                               vec3_dot(offset, pose.axes[2]) + needed / half_tangent(viewpoint));
        }
    }
    if (viewpoint->orthographic) {
        viewpoint->height = 2 * half_height;
        distance = 3 * radius;
    }
    viewpoint->target = center;
    viewpoint->position = vec3_along(center, pose.axes[2], distance);
}

Ray camera_ray(const Camera *camera, double x, double y) {
    Vec3 across = camera_across(camera, x, y);
    if (camera->orthographic) {
        return (Ray){affine_point(&camera->pose, across), vec3_scale(camera->pose.axes[2], -1),
                     camera->near, camera->far};
    }
    Vec3 ahead = affine_direction(&camera->pose, VEC3(across.x, across.y, -1));
    double length = vec3_length(ahead);
    return (Ray){camera->pose.origin, vec3_unit(ahead), camera->near * length,
                 camera->far * length};
}

void camera_matrices(const Camera *camera, double view[16], double projection[16]) {
    Affine to_view = {.origin = camera_point(camera, VEC3(0, 0, 0))};
    for (int axis = 0; axis < 3; axis++) {
        to_view.axes[axis] = camera_direction(camera, AFFINE_IDENTITY.axes[axis]);
    }
    affine_to_columns(&to_view, view);

    double near = camera->near, far = camera->far;
    memset(projection, 0, 16 * sizeof *projection);
    projection[0] = 2 * camera->fx / camera->width;
    projection[5] = 2 * camera->fy / camera->height;
    // The line of sight, in device coordinates. Taking it from 0 gives no negative zero.
    double x = (2 * camera->cx + 1) / camera->width - 1,
           y = 1 - (2 * camera->cy + 1) / camera->height;
    if (camera->orthographic) {
        projection[12] = x;
        projection[13] = y;
        projection[10] = 2 / (near - far);
        projection[14] = (far + near) / (near - far);
        projection[15] = 1;
    } else {
        projection[8] = 0 - x;
        projection[9] = 0 - y;
        projection[10] = (far + near) / (near - far);
        projection[11] = -1;
        projection[14] = 2 * far * near / (near - far);
    }
}

Vec3 camera_project(const Camera *camera, Vec3 seen) {
    double depth = camera->orthographic ? 1 : -seen.z;
    return VEC3(camera->cx + camera->fx * seen.x / depth, camera->cy - camera->fy * seen.y / depth,
                -seen.z);
}

Window camera_window(const Camera *camera, Region region, double margin) {
    double reach = margin + 0.5; // from the centres of the outermost pixels
    Vec3 first = camera_across(camera, region.x - reach, region.y - reach);
    Vec3 last = camera_across(camera, region.x + region.width - 1 + reach,
                              region.y + region.height - 1 + reach);
    return (Window){.left = first.x, .right = last.x, .bottom = last.y, .top = first.y};
}

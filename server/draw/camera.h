// A camera, and the arithmetic between it, pixels and rays.
#pragma once

#include "draw/region.h"
#include "geometry/intrinsics.h"
#include "geometry/ray.h"

// What a client or a camera node asks for.
typedef struct {
    Vec3 position, target; // not the same point
    Vec3 up;               // not zero; if it lies along the line of sight, another axis stands in
    bool orthographic;
    double fov;            // vertical, in degrees
    double height;         // of an orthographic view
    double near, far;      // 0 is automatic
    Intrinsics intrinsics; // unless `fx` is 0, these stand in for `fov`
    // Those of the camera's pose, where a client gave one; else zero, and they follow from `target`
    // and `up`, whose digits may be fewer.
    Vec3 axes[3];
    bool opengl_axes; // that pose had them, and so has the one that is reported
} Viewpoint;

static inline bool viewpoint_has_intrinsics(const Viewpoint *viewpoint) {
    return viewpoint->intrinsics.fx > 0;
}

typedef struct {
    Affine pose; // camera to world, orthonormal: it looks down its -Z, with +Y up
    Vec3 target, up;
    int width, height; // of the picture
    bool orthographic;
    double fx, fy;    // pixels to a unit of length: at a depth of 1, unless orthographic
    double cx, cy;    // the pixel on the line of sight, which may lie outside the picture
    double near, far; // finite; automatic ones clip nothing that could be seen
    bool endless;     // a perspective with an automatic `far`: no pixel depends on that
} Camera;

// `contents` bounds the scene, and may be empty.
Camera camera_new(const Viewpoint *viewpoint, const Box *contents, int width, int height);

// The same view, edge for edge, in another number of pixels.
Camera camera_resized(const Camera *camera, int width, int height);
// Its pixel (x, y) shows what the given one has at (x + dx, y + dy).
Camera camera_shifted(const Camera *camera, double dx, double dy);

static inline Region camera_region(const Camera *camera) {
    return (Region){0, 0, camera->width, camera->height};
}

// Whether they give the same pixels of anything that both reach.
bool camera_draws_alike(const Camera *a, const Camera *b);

// Moves the viewpoint along its line of sight, and sets an orthographic one's height, so that the
// box fills a picture whose width is `aspect` times its height, with a margin. An empty box stands
// for a unit one at the origin.
void viewpoint_fit(Viewpoint *viewpoint, const Box *box, double aspect);

// Through the centre of pixel (x, y), from the near plane to the far one. The direction has unit
// length, and distances count from the eye, or from its plane if orthographic.
Ray camera_ray(const Camera *camera, double x, double y);

// Column-major, in OpenGL's convention: depth runs from -1 at the near plane to 1 at the far one.
void camera_matrices(const Camera *camera, double view[16], double projection[16]);

// From world space to the camera's own.
static inline Vec3 camera_direction(const Camera *camera, Vec3 direction) {
    const Vec3 *axes = camera->pose.axes;
    return VEC3(vec3_dot(direction, axes[0]), vec3_dot(direction, axes[1]),
                vec3_dot(direction, axes[2]));
}

static inline Vec3 camera_point(const Camera *camera, Vec3 point) {
    return camera_direction(camera, vec3_sub(point, camera->pose.origin));
}

// The edges of a region, along the camera's X and Y: at a depth of 1, unless orthographic.
typedef struct {
    double left, right, bottom, top;
} Window;

// The longer side of a pixel, in the units of a Window.
static inline double camera_pixel_size(const Camera *camera) {
    return 1 / lesser(camera->fx, camera->fy);
}

// The place (x, y) of the picture, in the units of a Window, with 0 as z.
static inline Vec3 camera_across(const Camera *camera, double x, double y) {
    return VEC3((x - camera->cx) / camera->fx, (camera->cy - y) / camera->fy, 0);
}

// From the camera's space to (x, y) in pixels, whole at their centres, with the depth as z.
Vec3 camera_project(const Camera *camera, Vec3 seen);

// `margin` widens it by that many pixels on every side.
Window camera_window(const Camera *camera, Region region, double margin);

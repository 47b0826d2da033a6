#include "draw/cull.h"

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
    ItemVisitor visit;
    void *data;
} Frustum;

double stroke_width(const Appearance *appearance, Topology topology) {
    if (topology == TOPOLOGY_TRIANGLES) {
        return 0;
    }
    // Anything thinner would slip between the centres of pixels.
    return greater(1, topology == TOPOLOGY_LINES ? appearance->line_width : appearance->point_size);
}

static Plane plane_from_view(const Camera *camera, Vec3 normal, double offset) {
    normal = affine_direction(&camera->pose, normal);
    return (Plane){normal, vec3_abs(normal), offset};
}

// `inward` is along the camera's X or Y, and `edge` is measured along it.
static Plane side_plane(const Camera *camera, Vec3 inward, double edge) {
    return camera->orthographic ? plane_from_view(camera, inward, -edge)
                                : plane_from_view(camera, VEC3(inward.x, inward.y, edge), 0);
}

double stroke_reach(const Volume *volume) {
    if (!volume->is_item) {
        return STROKE_REACH;
    }
    const Item *item = (const Item *)volume;
    return stroke_width(&item->material->appearance, item->geometry->mesh.topology) / 2 + 1;
}

// Takes out of `planes` those that the volume is wholly inside.
static bool may_show(const Frustum *frustum, const Volume *volume, unsigned *planes) {
    const Camera *camera = frustum->camera;
    Vec3 center = vec3_sub(box_center(&volume->bounds), camera->pose.origin);
    Vec3 half = vec3_scale(box_size(&volume->bounds), 0.5);
    const Plane *ahead = &frustum->planes[SIDE_COUNT];
    double deepest = vec3_dot(ahead->normal, center) + vec3_dot(ahead->absolute_normal, half);
    double margin =
        stroke_reach(volume) * frustum->pixel_size * (camera->orthographic ? 1 : deepest);

    for (int i = 0; i < PLANE_COUNT; i++) {
        if (!(*planes & 1U << i)) {
            continue;
        }
        const Plane *plane = &frustum->planes[i];
        double middle = vec3_dot(plane->normal, center) + plane->offset;
        double spread = vec3_dot(plane->absolute_normal, half);
        if (middle + spread < (i < SIDE_COUNT ? -margin : 0)) {
            return false;
        }
        if (middle >= spread) {
            *planes &= ~(1U << i);
        }
    }
    return true;
}

// DEEPEST_BRANCH bounds the recursion.
static void descend(const Frustum *frustum, const Volume *volume, unsigned planes) {
    if (!volume || (planes && !may_show(frustum, volume, &planes))) {
        return;
    }
    if (volume->is_item) {
        frustum->visit(frustum->data, (const Item *)volume);
        return;
    }
    const Branch *branch = (const Branch *)volume;
    for (int i = 0; i < BRANCH_WIDTH; i++) {
        descend(frustum, branch->children[i], planes);
    }
}

void cull_frustum(const Volume *root, const Camera *camera, Region region, ItemVisitor visit,
                  void *data) {
    Window window = camera_window(camera, region, 0);
    const Frustum frustum = {
        .camera = camera,
        .planes = {side_plane(camera, VEC3(1, 0, 0), window.left),
                   side_plane(camera, VEC3(-1, 0, 0), -window.right),
                   side_plane(camera, VEC3(0, 1, 0), window.bottom),
                   side_plane(camera, VEC3(0, -1, 0), -window.top),
                   plane_from_view(camera, VEC3(0, 0, -1), -camera->near),
                   plane_from_view(camera, VEC3(0, 0, 1), camera->far)},
        .pixel_size = camera_pixel_size(camera),
        .visit = visit,
        .data = data,
    };
    descend(&frustum, root, ALL_PLANES);
}

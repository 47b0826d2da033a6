#include "draw/cull.h"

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

double stroke_reach(const Item *item) {
    return item ? stroke_width(&item->material->appearance, item->geometry->mesh.topology) / 2 + 1
                : STROKE_REACH;
}

// Away from the line of sight, a step in depth also moves a point across the picture.
static double finest_length(const Camera *camera) {
    Vec3 middle = camera_across(camera, (camera->width - 1) / 2.0, (camera->height - 1) / 2.0);
    double slant = camera->orthographic ? 1 : sqrt(1 + vec3_dot(middle, middle));
    return 1 / (greater(camera->fx, camera->fy) * slant);
}

Frustum frustum_new(const Camera *camera, Window window) {
    return (Frustum){
        .camera = camera,
        .planes = {side_plane(camera, VEC3(1, 0, 0), window.left),
                   side_plane(camera, VEC3(-1, 0, 0), -window.right),
                   side_plane(camera, VEC3(0, 1, 0), window.bottom),
                   side_plane(camera, VEC3(0, -1, 0), -window.top),
                   plane_from_view(camera, VEC3(0, 0, -1), -camera->near),
                   plane_from_view(camera, VEC3(0, 0, 1), camera->far)},
        .pixel_size = camera_pixel_size(camera),
        .finest = finest_length(camera),
    };
}

bool frustum_reaches(const Frustum *frustum, const Box *box, double reach, unsigned *inside) {
    if (*inside == ALL_PLANES) {
        return true;
    }
    const Camera *camera = frustum->camera;
    Vec3 center = vec3_sub(box_center(box), camera->pose.origin);
    Vec3 half = vec3_scale(box_size(box), 0.5);
    const Plane *ahead = &frustum->planes[SIDE_COUNT];
    double deepest = vec3_dot(ahead->normal, center) + vec3_dot(ahead->absolute_normal, half);
    double margin = reach * frustum->pixel_size * (camera->orthographic ? 1 : deepest);

    for (int i = 0; i < PLANE_COUNT; i++) {
        if (*inside & 1U << i) {
            continue;
        }
        const Plane *plane = &frustum->planes[i];
        double middle = vec3_dot(plane->normal, center) + plane->offset;
        double spread = vec3_dot(plane->absolute_normal, half);
        if (middle + spread < (i < SIDE_COUNT ? -margin : 0)) {
            return false;
        }
        *inside |= middle >= spread ? 1U << i : 0;
    }
    return true;
}

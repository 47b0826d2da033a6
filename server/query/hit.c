#include "query/hit.h"

#include "flat/cutaway.h"

size_t placed_corners(const Placed *placed, size_t element, Vec3 corners[3]) {
    const Mesh *mesh = &placed->item->geometry->mesh;
    for (size_t corner = 0; corner < mesh->topology; corner++) {
        corners[corner] = affine_point(&placed->world, mesh_corner(mesh, element, corner));
    }
    return mesh->topology;
}

static Vec3 wound_normal(const Vec3 corners[3]) {
    return vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0]));
}

bool shows_front(const Placed *placed, const Vec3 corners[3], Vec3 direction) {
    return (vec3_dot(wound_normal(corners), direction) < 0) !=
           (affine_determinant(&placed->world) < 0);
}

static Vec3 face_normal(const Placed *placed, const Vec3 corners[3], Vec3 smooth, Vec3 direction) {
    Vec3 normal = affine_normal(&placed->world, smooth);
    if (vec3_length(normal) > 0) {
        return vec3_scale(normal, shows_front(placed, corners, direction) ? 1 : -1);
    }
    normal = vec3_unit(wound_normal(corners));
    return vec3_scale(normal, vec3_dot(normal, direction) < 0 ? 1 : -1);
}

static size_t nearest_vertex(const Mesh *mesh, size_t element, const Vec3 corners[3], Vec3 point) {
    size_t nearest = 0;
    for (size_t corner = 1; corner < mesh->topology; corner++) {
        if (vec3_length(vec3_sub(corners[corner], point)) <
            vec3_length(vec3_sub(corners[nearest], point))) {
            nearest = corner;
        }
    }
    return mesh_vertex(mesh, element, nearest);
}

// A cap's own faces and vertices mean nothing to a client.
static void refer_to_shape(Hit *hit, const Placed *placed, size_t element,
                           const double weights[3]) {
    const Cap *cap = (const Cap *)placed->item;
    Geometry *shape = cap->shape->geometry;
    Vec3 point = {0}, corners[3];
    for (size_t corner = 0; corner < 3; corner++) {
        point = vec3_along(point, mesh_corner(&cap->mesh->geometry.mesh, element, corner),
                           weights[corner]);
    }
    Nearest search = {affine_point(&cap->to_shape, point)};
    while (!mesh_element_exists(&shape->mesh, search.triangle)) {
        search.triangle++;
    }
    mesh_tree_nearest(geometry_tree(shape), &search);
    for (size_t corner = 0; corner < 3; corner++) {
        corners[corner] = mesh_corner(&shape->mesh, search.triangle, corner);
    }
    hit->face = mesh_face(&shape->mesh, search.triangle);
    hit->vertex = nearest_vertex(&shape->mesh, search.triangle, corners, search.point);
    hit->has_uv = false;
    hit->cap_area = vec3_length(vec3_cross(placed->world.axes[0], placed->world.axes[1]));
}

Hit hit_on(const Placed *placed, size_t element, const double weights[3], Vec3 direction) {
    const Mesh *mesh = &placed->item->geometry->mesh;
    Hit hit = {{placed->item, placed->trail},
               .face = mesh_face(mesh, element),
               .has_uv = mesh->uvs != NULL};
    Vec3 corners[3] = {0}, smooth = {0};
    size_t count = placed_corners(placed, element, corners);
    for (size_t corner = 0; corner < count; corner++) {
        size_t vertex = mesh_vertex(mesh, element, corner);
        hit.position = vec3_along(hit.position, corners[corner], weights[corner]);
        if (mesh->normals) {
            smooth =
                vec3_along(smooth, vec3_from_floats(mesh->normals + vertex * 3), weights[corner]);
        }
        for (size_t i = 0; mesh->uvs && i < 2; i++) {
            hit.uv[i] += weights[corner] * mesh->uvs[vertex * 2 + i];
        }
    }
    hit.vertex = nearest_vertex(mesh, element, corners, hit.position);
    if (placed->cut.cap) {
        refer_to_shape(&hit, placed, element, weights);
    }
    hit.normal =
        count == 3 ? face_normal(placed, corners, smooth, direction) : vec3_scale(direction, -1);
    hit.normal = vec3_add(hit.normal, VEC3(0, 0, 0)); // no negative zeros
    return hit;
}

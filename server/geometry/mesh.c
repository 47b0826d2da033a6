#include "geometry/mesh.h"

Box mesh_bounds(const Mesh *mesh, const Affine *transform, size_t *existing) {
    Box bounds = BOX_EMPTY;
    size_t count = 0;
    for (size_t element = 0; element < mesh->element_count; element++) {
        if (!mesh_element_exists(mesh, element)) {
            continue;
        }
        count++;
        for (size_t corner = 0; corner < mesh->topology; corner++) {
            Vec3 point = mesh_corner(mesh, element, corner);
            box_add_point(&bounds, transform ? affine_point(transform, point) : point);
        }
    }
    if (existing) {
        *existing = count;
    }
    return bounds;
}

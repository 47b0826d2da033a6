#include "query/kept.h"

#include <string.h>

Kept kept_of(const Placed *placed) {
    Kept kept;
    kept.count = 0;
    for (size_t i = 0; placed->cut.planes >> i; i++) {
        if (placed->cut.planes >> i & 1) {
            const SectionPlane *plane = &placed->cut.section->planes[i];
            HalfSpace local =
                section_in_mesh(plane, &placed->item->geometry->bounds, &placed->world);
            kept.items[kept.count++] =
                (HalfSpace){plane->kept.normal,
                            local.offset - vec3_dot(plane->kept.normal, placed->world.origin)};
        }
    }
    return kept;
}

bool kept_holds(const Kept *kept, Vec3 point) {
    return kept_span(kept, point, VEC3(0, 0, 0), (double[]){0, 0});
}

bool kept_span(const Kept *kept, Vec3 from, Vec3 run, double span[2]) {
    for (size_t i = 0; i < kept->count; i++) {
        double height = half_space_height(&kept->items[i], from);
        double climb = vec3_dot(kept->items[i].normal, run);
        if (climb > 0) {
            span[0] = greater(span[0], -height / climb);
        } else if (climb < 0) {
            span[1] = lesser(span[1], -height / climb);
        } else if (height < 0) {
            return false;
        }
    }
    return span[0] <= span[1];
}

// Sutherland and Hodgman's method.
size_t corners_clip(const HalfSpace *half, Vec3 corners[MOST_KEPT_CORNERS], size_t count) {
    Vec3 kept[2 * MOST_KEPT_CORNERS];
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        Vec3 from = corners[i], to = corners[(i + 1) % count];
        double a = half_space_height(half, from), b = half_space_height(half, to);
        if (a >= 0) {
            kept[left++] = from;
        }
        if ((a >= 0) != (b >= 0)) {
            kept[left++] = vec3_along(from, vec3_sub(to, from), a / (a - b));
        }
    }
    left = MIN(left, MOST_KEPT_CORNERS);
    memcpy(corners, kept, left * sizeof *kept);
    return left;
}

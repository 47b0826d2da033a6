#include "flat/section.h"

#include <float.h>

static bool same_plane(const SectionPlane *a, const SectionPlane *b) {
    bool same =
        a->kept.offset == b->kept.offset && a->capped == b->capped && a->painted == b->painted;
    for (int i = 0; i < 3; i++) {
        same &= a->kept.normal.at[i] == b->kept.normal.at[i] && a->color[i] == b->color[i];
    }
    return same;
}

bool section_equal(const Section *a, const Section *b) {
    bool same = a && b && a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++) {
        same = same_plane(&a->planes[i], &b->planes[i]);
    }
    return same || a == b;
}

// The most that the coordinates of a point in the box add to its height.
static double magnitude(Vec3 normal, const Box *box) {
    double sum = 0;
    for (int axis = 0; axis < 3; axis++) {
        sum += fabs(normal.at[axis]) * greater(fabs(box->min.at[axis]), fabs(box->max.at[axis]));
    }
    return sum;
}

// Widened by the rounding that section_in_mesh allows any mesh within the box.
static Heights generous_heights(const SectionPlane *plane, const Box *box) {
    Heights heights = half_space_heights(&plane->kept, box);
    double rounding = 4 * FLT_EPSILON * magnitude(plane->kept.normal, box);
    return (Heights){heights.low, heights.high + rounding};
}

bool section_reaches(const Section *section, const Box *box, unsigned *cleared) {
    for (size_t i = 0; i < section->count; i++) {
        if (*cleared >> i & 1) {
            continue;
        }
        Heights heights = generous_heights(&section->planes[i], box);
        if (heights.high < 0) {
            return false;
        }
        *cleared |= heights.low >= 0 ? 1U << i : 0;
    }
    return true;
}

bool section_removes(const Section *section, const Box *box) {
    return section && !section_reaches(section, box, &(unsigned){0});
}

bool section_may_cap(const Section *section, const Box *box) {
    for (size_t i = 0; i < section->count; i++) {
        Heights heights = generous_heights(&section->planes[i], box);
        if (section->planes[i].capped && heights.low < 0 && heights.high >= 0) {
            return true;
        }
    }
    return false;
}

static double rounding_of(const SectionPlane *plane, const HalfSpace *local, const Box *bounds,
                          const Affine *world) {
    return FLT_EPSILON * magnitude(local->normal, bounds) +
           4 * DBL_EPSILON * vec3_dot(vec3_abs(plane->kept.normal), vec3_abs(world->origin));
}

HalfSpace section_in_mesh(const SectionPlane *plane, const Box *bounds, const Affine *world) {
    HalfSpace local = half_space_before(&plane->kept, world);
    local.offset += rounding_of(plane, &local, bounds, world);
    return local;
}

bool section_cut(const Section *section, const Box *bounds, const Affine *world, Cut *cut) {
    *cut = (Cut){section};
    for (size_t i = 0; i < section->count; i++) {
        const SectionPlane *plane = &section->planes[i];
        HalfSpace local = half_space_before(&plane->kept, world);
        Heights heights = half_space_heights(&local, bounds);
        double rounding = rounding_of(plane, &local, bounds, world);
        if (heights.low >= -rounding) {
            continue;
        }
        if (heights.high <= rounding) {
            return false;
        }
        cut->planes |= 1U << i;
    }
    return true;
}

void cut_narrow_to_cap(Cut *cut, size_t plane, const Box *bounds, const Affine *world) {
    cut->cap = (uint8_t)(plane + 1);
    // A plane that is given twice must not cut its own cap.
    double rounding = 1e-9 * vec3_length(world->axes[0]) + 1e-14 * vec3_length(world->origin);
    for (size_t i = 0; i < cut->section->count; i++) {
        HalfSpace local = half_space_before(&cut->section->planes[i].kept, world);
        if (i == plane || half_space_heights(&local, bounds).low >= -rounding) {
            cut->planes &= ~(1U << i);
        }
    }
}

#include "geometry/decompose.h"

// Of the cosine between two axes.
#define SQUARE_ENOUGH 1e-5
// An axis this much shorter than the longest has no direction but that of rounding errors.
#define NEGLIGIBLE 1e-12

// Jacobi's method converges quadratically, and three axes take about five.
enum { SWEEPS = 10 };

static Vec3 axis_lengths(const Affine *m) {
    return VEC3(vec3_length(m->axes[0]), vec3_length(m->axes[1]), vec3_length(m->axes[2]));
}

bool affine_shears(const Affine *m) {
    Vec3 lengths = axis_lengths(m);
    for (int i = 0; i < 3; i++) {
        int next = (i + 1) % 3;
        double a = lengths.at[i], b = lengths.at[next];
        if (lesser(a, b) > NEGLIGIBLE * vec3_largest(lengths) &&
            fabs(vec3_dot(m->axes[i], m->axes[next])) > SQUARE_ENOUGH * a * b) {
            return true;
        }
    }
    return false;
}

static Vec3 unit_across(Vec3 direction, Vec3 unit) {
    return vec3_unit(vec3_along(direction, unit, -vec3_dot(direction, unit)));
}

// Orthonormal and right-handed, with the two longest axes along the matrix's.
static Affine frame_along(const Affine *m, Vec3 lengths) {
    int first = vec3_largest_axis(lengths), after = (first + 1) % 3, before = (first + 2) % 3;
    int second = lengths.at[after] >= lengths.at[before] ? after : before;
    int third = 3 - first - second;
    Affine frame = AFFINE_IDENTITY;
    if (lengths.at[first] == 0) {
        return frame;
    }
    Vec3 longest = vec3_unit(m->axes[first]), next = m->axes[second];
    if (lengths.at[second] <= NEGLIGIBLE * lengths.at[first]) {
        next = frame.axes[fabs(longest.at[second]) < M_SQRT1_2 ? second : third];
    }
    frame.axes[first] = longest;
    frame.axes[second] = unit_across(next, longest);
    frame.axes[third] = vec3_cross(frame.axes[(third + 1) % 3], frame.axes[(third + 2) % 3]);
    return frame;
}

// Moves a mirror to the axis that leaves the least rotation, as its author would have written it.
static void choose_mirrored_axis(Affine *frame, Vec3 *scale) {
    Vec3 *axes = frame->axes, reversal;
    for (int i = 0; i < 3; i++) {
        axes[i] = vec3_scale(axes[i], scale->at[i] < 0 ? -1 : 1);
        reversal.at[i] = -axes[i].at[i];
    }
    int mirrored = vec3_largest_axis(reversal);
    axes[mirrored] = vec3_scale(axes[mirrored], -1);
    *scale = vec3_abs(*scale);
    scale->at[mirrored] *= -1;
}

Trs trs_from_affine(const Affine *m) {
    Trs parts = {.translation = m->origin};
    Affine frame = frame_along(m, axis_lengths(m));
    int negative = 0;
    for (int i = 0; i < 3; i++) {
        parts.scale.at[i] = vec3_dot(m->axes[i], frame.axes[i]);
        negative += parts.scale.at[i] < 0;
    }
    if (negative == 1) {
        choose_mirrored_axis(&frame, &parts.scale);
    }
    quaternion_from_axes(frame.axes, parts.rotation);
    return parts;
}

// One-sided Jacobi: turns each pair of axes in turn until they are square to each other.
Affine affine_unshear(Affine *m) {
    Affine taken = AFFINE_IDENTITY;
    for (int step = 0; step < 3 * SWEEPS; step++) {
        int i = step % 3, j = (step + 1) % 3;
        Vec3 a = m->axes[i], b = m->axes[j];
        double overlap = vec3_dot(a, b);
        if (overlap == 0) {
            continue;
        }
        double angle = atan(2 * overlap / (vec3_dot(a, a) - vec3_dot(b, b))) / 2;
        Affine turn = AFFINE_IDENTITY, back;
        turn.axes[i].at[i] = turn.axes[j].at[j] = cos(angle);
        back = turn;
        turn.axes[i].at[j] = back.axes[j].at[i] = sin(angle);
        turn.axes[j].at[i] = back.axes[i].at[j] = -sin(angle);
        *m = affine_multiply(m, &turn);
        taken = affine_multiply(&back, &taken);
    }
    return taken;
}

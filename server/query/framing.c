#include "query/framing.h"

#define MARGIN 1.12
// Between steps of 5 degrees, nothing swings out by as much as the margin.
enum { MOST_STEPS = 72, CENTRING_ROUNDS = 3 };

typedef struct {
    const Drawn *drawn;
    Vec3 center;
    double radius;
} Subject;

// Along one of the picture's axes, from the subject's centre.
typedef struct {
    double low, high;
} Edges;

// False if it has no size to fit.
static bool measure(const Drawn *drawn, Subject *subject) {
    Box bounds = BOX_EMPTY;
    LIST_EACH (volume, drawn) {
        Box part = drawn_tight_bounds(&(Drawn){.items = volume, .count = 1});
        box_add_box(&bounds, &part);
    }
    *subject = (Subject){drawn, box_center(&bounds), vec3_length(box_size(&bounds)) / 2};
    return !box_is_empty(&bounds) && subject->radius > vec3_length(subject->center) * 1e-12;
}

// The padding is for a rod seen end on.
static double reach(const Subject *subject, Vec3 direction) {
    return drawn_reach(subject->drawn, direction) - vec3_dot(subject->center, direction) +
           subject->radius / 200;
}

// Where two planes that close in on the subject pass its centre. Each leans towards the other by
// `slope` for each unit towards the eye.
static Edges edges_of(const Subject *subject, const Affine *pose, int axis, double slope) {
    Vec3 lean = vec3_scale(pose->axes[2], slope);
    return (Edges){-reach(subject, vec3_sub(lean, pose->axes[axis])),
                   reach(subject, vec3_add(lean, pose->axes[axis]))};
}

static double half_of(Edges edges) {
    return (edges.high - edges.low) / 2;
}

static Affine pose_of(const Viewpoint *viewpoint) {
    return camera_new(viewpoint, &BOX_EMPTY, 1, 1).pose;
}

// Of the top of the picture, less the margin.
static double slope_of(const Viewpoint *viewpoint) {
    return viewpoint->orthographic ? 0 : tan(radians(viewpoint->fov) / 2) / MARGIN;
}

// `half_height` is what must show at the target, which is level with the subject's centre.
static double distance_for(const Viewpoint *viewpoint, const Subject *subject, double half_height) {
    return viewpoint->orthographic ? 3 * subject->radius : half_height / slope_of(viewpoint);
}

static void place(Viewpoint *viewpoint, const Subject *subject, Vec3 target, double half_height) {
    viewpoint->position = vec3_along(target, pose_of(viewpoint).axes[2],
                                     distance_for(viewpoint, subject, half_height));
    viewpoint->target = target;
    viewpoint->height = 2 * half_height * MARGIN;
}

// On the axis that has room to spare, the planes meet short of the eye. Lessening their slope, by
// false position, brings that to the eye, which is then midway between the subject's edges.
static Edges centred(const Subject *subject, const Affine *pose, int axis, double slope,
                     Edges edges, double distance) {
    double half_width = half_of(edges_of(subject, pose, axis, 0));
    for (int round = 0; round < CENTRING_ROUNDS; round++) {
        slope *= half_width / (half_width + slope * distance - half_of(edges));
        edges = edges_of(subject, pose, axis, slope);
    }
    return edges;
}

void framing_fill(Viewpoint *viewpoint, const Drawn *drawn, double aspect) {
    Subject subject;
    if (!measure(drawn, &subject)) {
        return;
    }
    Affine pose = pose_of(viewpoint);
    double slopes[2] = {slope_of(viewpoint) * aspect, slope_of(viewpoint)};
    Edges sides[2] = {edges_of(&subject, &pose, 0, slopes[0]),
                      edges_of(&subject, &pose, 1, slopes[1])};
    double half_height = greater(half_of(sides[0]) / aspect, half_of(sides[1]));
    int roomy = half_of(sides[1]) < half_height;
    if (!viewpoint->orthographic) {
        sides[roomy] = centred(&subject, &pose, roomy, slopes[roomy], sides[roomy],
                               distance_for(viewpoint, &subject, half_height));
    }
    Vec3 target = subject.center;
    for (int axis = 0; axis < 2; axis++) {
        target = vec3_along(target, pose.axes[axis], (sides[axis].low + sides[axis].high) / 2);
    }
    place(viewpoint, &subject, target, half_height);
}

void framing_circle(Viewpoint *viewpoint, const Drawn *drawn, double aspect, Vec3 axis, int steps) {
    Subject subject;
    if (!measure(drawn, &subject)) {
        return;
    }
    steps = MIN(steps, MOST_STEPS);
    double slope = slope_of(viewpoint), half_height = 0;
    for (int step = 0; step < steps; step++) {
        Viewpoint turned = viewpoint_turned(viewpoint, axis, 360.0 * step / steps);
        Affine pose = pose_of(&turned);
        Edges across = edges_of(&subject, &pose, 0, slope * aspect);
        Edges upward = edges_of(&subject, &pose, 1, slope);
        half_height = greater(half_height, greater(greater(-across.low, across.high) / aspect,
                                                   greater(-upward.low, upward.high)));
    }
    place(viewpoint, &subject, subject.center, half_height);
}

Viewpoint viewpoint_turned(const Viewpoint *viewpoint, Vec3 axis, double degrees) {
    double quaternion[4];
    quaternion_from_axis(axis, degrees, quaternion);
    Affine turn = affine_compose(VEC3(0, 0, 0), quaternion, VEC3(1, 1, 1));
    Viewpoint turned = *viewpoint;
    Vec3 arm = affine_direction(&turn, vec3_sub(viewpoint->position, viewpoint->target));
    turned.position = vec3_add(viewpoint->target, arm);
    turned.up = affine_direction(&turn, viewpoint->up);
    return turned;
}

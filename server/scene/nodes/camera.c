#include "scene/nodes/camera.h"

#include "scene/field_set.h"

const Field CAMERA_FIELDS[] = {
    {"projection", FIELD_CHOICE, "How depth is shown.", CHOICES("perspective", "orthographic")},
    {"fov", FIELD_NUMBER, "For perspective: the vertical field of view, in degrees.",
     .range = {0, 180, .above_min = true, .below_max = true}, .initial.number = 45},
    {"height", FIELD_NUMBER, "For orthographic: the height of what is seen.", RANGE_POSITIVE,
     .initial.number = 2},
    {"near", FIELD_NUMBER, "Nothing nearer is seen. Automatic by default.", RANGE_NOT_NEGATIVE,
     .automatic = true},
    {"far", FIELD_NUMBER, "Nothing farther is seen. Automatic by default.", RANGE_POSITIVE,
     .automatic = true},
    {"intrinsics", FIELD_LENS,
     "For perspective, in place of fov: {fx, fy, cx, cy} in pixels. With the width and height that "
     "those are for, they are scaled to a view of any size."},
};

const Intrinsics *camera_node_intrinsics(const FieldSet *fields) {
    return field_value(fields, CAMERA_PROJECTION)->choice == PROJECTION_PERSPECTIVE
               ? field_value(fields, CAMERA_INTRINSICS)->intrinsics
               : NULL;
}

bool camera_check_depths(double near, double far, Error *error) {
    return far == 0 || near < far ||
           fail_field(error, "far", "far (%g) must be more than near (%g)", far, near);
}

static bool check(const FieldSet *fields, const Scene *scene G_GNUC_UNUSED, Error *error) {
    return camera_check_depths(field_value(fields, CAMERA_NEAR)->number,
                               field_value(fields, CAMERA_FAR)->number, error);
}

const NodeType TYPE_CAMERA = {
    .name = "camera",
    .doc = "A viewpoint that looks down its own -Z, with +Y up. Its scale is ignored.",
    .no_appearance = true,
    .fields = SPAN(CAMERA_FIELDS),
    .check = check,
};

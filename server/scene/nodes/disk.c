#include "scene/field_set.h"

enum { DISK_RADIUS = NODE_OWN, DISK_INNER_RADIUS, DISK_SLICES };

static const Field FIELDS[] = {
    {"radius", FIELD_NUMBER, "In local units.", RANGE_NOT_NEGATIVE, .initial.number = 1},
    {"inner_radius", FIELD_NUMBER, "Of the hole that makes it a ring.", RANGE_NOT_NEGATIVE},
    {"slices", FIELD_INTEGER, "Divisions around the rim.", RANGE_LIMITED(3, LIMIT_DIVISIONS),
     .initial.number = 48},
};

static bool check(const FieldSet *fields, const Scene *scene G_GNUC_UNUSED, Error *error) {
    double radius = field_value(fields, DISK_RADIUS)->number;
    double inner = field_value(fields, DISK_INNER_RADIUS)->number;
    return inner <= radius ||
           fail_field(error, "inner_radius", "inner_radius (%g) must not be more than radius (%g)",
                      inner, radius);
}

static Primitive primitive_of(const FieldSet *fields) {
    double radius = field_value(fields, DISK_RADIUS)->number;
    return (Primitive){PRIMITIVE_DISK, .slices = (int)field_value(fields, DISK_SLICES)->number,
                       .hole = (float)(field_value(fields, DISK_INNER_RADIUS)->number / radius)};
}

static Demand demand(const FieldSet *fields, Resources *resources) {
    Primitive disk = primitive_of(fields);
    return disk.hole < 1 ? demand_of_primitive(resources, &disk) : (Demand){0};
}

static Shape shape(const FieldSet *fields, const Appearance *appearance G_GNUC_UNUSED,
                   Resources *resources) {
    double radius = field_value(fields, DISK_RADIUS)->number;
    Primitive disk = primitive_of(fields);
    return disk.hole < 1
               ? (Shape){geometry_from_primitive(resources, &disk), VEC3(radius, radius, 1)}
               : (Shape){0};
}

const NodeType TYPE_DISK = {
    .name = "disk",
    .doc = "A disk or a ring, centred on the origin and facing +Z.",
    .fields = SPAN(FIELDS),
    .check = check,
    .shape = shape,
    .demand = demand,
};

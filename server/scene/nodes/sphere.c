#include "scene/field_set.h"

enum { SPHERE_RADIUS = NODE_OWN, SPHERE_SLICES, SPHERE_STACKS };

static const Field FIELDS[] = {
    {"radius", FIELD_NUMBER, "In local units.", RANGE_NOT_NEGATIVE, .initial.number = 1},
    {"slices", FIELD_INTEGER, "Divisions around the equator.", RANGE_LIMITED(3, LIMIT_DIVISIONS),
     .initial.number = 48},
    {"stacks", FIELD_INTEGER, "Divisions from pole to pole.", RANGE_LIMITED(2, LIMIT_DIVISIONS),
     .initial.number = 24},
};

static Primitive primitive_of(const FieldSet *fields) {
    return (Primitive){PRIMITIVE_SPHERE, .slices = (int)field_value(fields, SPHERE_SLICES)->number,
                       .stacks = (int)field_value(fields, SPHERE_STACKS)->number};
}

static Demand demand(const FieldSet *fields, Resources *resources) {
    Primitive sphere = primitive_of(fields);
    return demand_of_primitive(resources, &sphere);
}

static Shape shape(const FieldSet *fields, const Appearance *appearance G_GNUC_UNUSED,
                   Resources *resources) {
    Primitive sphere = primitive_of(fields);
    double radius = field_value(fields, SPHERE_RADIUS)->number;
    return (Shape){geometry_from_primitive(resources, &sphere), VEC3(radius, radius, radius),
                   .solid = true};
}

const NodeType TYPE_SPHERE = {
    .name = "sphere",
    .doc = "A sphere, centred on the origin, with its poles on Y.",
    .fields = SPAN(FIELDS),
    .shape = shape,
    .demand = demand,
};

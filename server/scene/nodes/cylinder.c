// Cylinders and cones, which have the same fields.
#include "scene/field_set.h"

enum { TUBE_RADIUS = NODE_OWN, TUBE_HEIGHT, TUBE_SLICES, TUBE_CAPS };

static const Field FIELDS[] = {
    {"radius", FIELD_NUMBER, "In local units.", RANGE_NOT_NEGATIVE, .initial.number = 1},
    {"height", FIELD_NUMBER, "Along Y.", RANGE_NOT_NEGATIVE, .initial.number = 2},
    {"slices", FIELD_INTEGER, "Divisions around the axis.", RANGE_LIMITED(3, LIMIT_DIVISIONS),
     .initial.number = 48},
    {"caps", FIELD_BOOLEAN, "Whether its ends are closed. If not, its inside shows.",
     .initial.boolean = true},
};

static Primitive primitive_of(const FieldSet *fields) {
    return (Primitive){fields->type == &TYPE_CONE ? PRIMITIVE_CONE : PRIMITIVE_CYLINDER,
                       .slices = (int)field_value(fields, TUBE_SLICES)->number,
                       .caps = field_value(fields, TUBE_CAPS)->boolean};
}

static Demand demand(const FieldSet *fields, Resources *resources) {
    Primitive tube = primitive_of(fields);
    return demand_of_primitive(resources, &tube);
}

static Shape shape(const FieldSet *fields, const Appearance *appearance G_GNUC_UNUSED,
                   Resources *resources) {
    Primitive tube = primitive_of(fields);
    double radius = field_value(fields, TUBE_RADIUS)->number;
    return (Shape){geometry_from_primitive(resources, &tube),
                   VEC3(radius, field_value(fields, TUBE_HEIGHT)->number, radius),
                   .solid = tube.caps};
}

const NodeType TYPE_CYLINDER = {
    .name = "cylinder",
    .doc = "A cylinder, centred on the origin, with Y as its axis.",
    .fields = SPAN(FIELDS),
    .shape = shape,
    .demand = demand,
};

const NodeType TYPE_CONE = {
    .name = "cone",
    .doc = "A cone, centred on the origin, with its tip towards +Y.",
    .fields = SPAN(FIELDS),
    .shape = shape,
    .demand = demand,
};

#include "scene/field_set.h"

enum { PLANE_SIZE = NODE_OWN };

static const Field FIELDS[] = {
    {"size", FIELD_VECTOR, "Its sides along X and Y.", .size = 2, RANGE_NOT_NEGATIVE,
     .initial.numbers = {1, 1}},
};

static Shape shape(const FieldSet *fields, const Appearance *appearance G_GNUC_UNUSED,
                   Resources *resources) {
    const double *size = field_value(fields, PLANE_SIZE)->numbers;
    return (Shape){geometry_from_primitive(resources, &(Primitive){PRIMITIVE_PLANE}),
                   VEC3(size[0], size[1], 1)};
}

const NodeType TYPE_PLANE = {
    .name = "plane",
    .doc = "A rectangle, centred on the origin and facing +Z.",
    .fields = SPAN(FIELDS),
    .shape = shape,
};

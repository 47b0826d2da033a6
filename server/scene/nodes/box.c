#include "scene/field_set.h"

enum { BOX_SIZE = NODE_OWN };

static const Field FIELDS[] = {
    {"size", FIELD_VECTOR, "Its sides along X, Y and Z.", .size = 3, RANGE_NOT_NEGATIVE,
     .initial.numbers = {1, 1, 1}},
};

static Shape shape(const FieldSet *fields, const Appearance *appearance G_GNUC_UNUSED,
                   Resources *resources) {
    return (Shape){geometry_from_primitive(resources, &(Primitive){PRIMITIVE_BOX}),
                   vec3_from(field_value(fields, BOX_SIZE)->numbers), .solid = true};
}

const NodeType TYPE_BOX = {
    .name = "box",
    .doc = "A box, centred on the origin.",
    .fields = SPAN(FIELDS),
    .shape = shape,
};

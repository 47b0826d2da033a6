#include "scene/deformation.h"
#include "scene/nodes/vertex_arrays.h"

enum { LINES_POSITIONS = NODE_OWN, LINES_INDICES, LINES_COLORS, LINES_OPACITIES, LINES_STRIP };

static const Field FIELDS[] = {
    POSITIONS_FIELD,
    {"indices", FIELD_INDICES, "The vertices to join. By default all, in order.", .size = 1},
    COLORS_FIELD,
    OPACITIES_FIELD,
    {"strip", FIELD_BOOLEAN, "True joins each vertex to the next. False takes them in pairs."},
    DEFORMATION_FIELDS,
};

static GeometrySource source_of(const FieldSet *fields) {
    return (GeometrySource){TOPOLOGY_LINES,
                            {[ARRAY_POSITIONS] = field_value(fields, LINES_POSITIONS)->array,
                             [ARRAY_INDICES] = field_value(fields, LINES_INDICES)->array,
                             [ARRAY_COLORS] = field_value(fields, LINES_COLORS)->array,
                             [ARRAY_OPACITIES] = field_value(fields, LINES_OPACITIES)->array},
                            .strip = field_value(fields, LINES_STRIP)->boolean};
}

static bool check(const FieldSet *fields, const Scene *scene, Error *error) {
    return vertex_arrays_check(fields, source_of(fields), scene->limits, error);
}

static Shape shape(const FieldSet *fields, const Appearance *appearance G_GNUC_UNUSED,
                   Resources *resources) {
    return vertex_arrays_shape(source_of(fields), resources);
}

const NodeType TYPE_LINES = {
    .name = "lines",
    .doc = "Line segments, line_width pixels wide.",
    .deformable = true,
    .fields = SPAN(FIELDS),
    .check = check,
    .shape = shape,
    .warn = deformation_warn,
};

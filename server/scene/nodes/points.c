#include "scene/deformation.h"
#include "scene/nodes/vertex_arrays.h"

enum { POINTS_POSITIONS = NODE_OWN, POINTS_COLORS, POINTS_OPACITIES };

static const Field FIELDS[] = {POSITIONS_FIELD, COLORS_FIELD, OPACITIES_FIELD, DEFORMATION_FIELDS};

static GeometrySource source_of(const FieldSet *fields) {
    return (GeometrySource){TOPOLOGY_POINTS,
                            {[ARRAY_POSITIONS] = field_value(fields, POINTS_POSITIONS)->array,
                             [ARRAY_COLORS] = field_value(fields, POINTS_COLORS)->array,
                             [ARRAY_OPACITIES] = field_value(fields, POINTS_OPACITIES)->array}};
}

static bool check(const FieldSet *fields, const Scene *scene, Error *error) {
    return vertex_arrays_check(fields, source_of(fields), scene->limits, error);
}

static Shape shape(const FieldSet *fields, const Appearance *appearance G_GNUC_UNUSED,
                   Resources *resources) {
    return vertex_arrays_shape(source_of(fields), resources);
}

const NodeType TYPE_POINTS = {
    .name = "points",
    .doc = "A point cloud, drawn as squares of point_size pixels.",
    .deformable = true,
    .fields = SPAN(FIELDS),
    .check = check,
    .shape = shape,
    .warn = deformation_warn,
};

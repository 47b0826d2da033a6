#include "scene/nodes/vertex_arrays.h"

enum { MESH_POSITIONS = NODE_OWN, MESH_INDICES, MESH_NORMALS, MESH_COLORS, MESH_UVS };

static const Field FIELDS[] = {
    POSITIONS_FIELD,
    {"indices", FIELD_INDICES,
     "Three vertices for each triangle, counter-clockwise from the front. By default the vertices "
     "in order.",
     .size = 1},
    {"normals", FIELD_POINTS, "x, y, z for each vertex. By default made with the crease angle.",
     .size = 3},
    COLORS_FIELD,
    {"uvs", FIELD_POINTS, "u, v for each vertex. (0, 0) is the top left of an image.", .size = 2},
};

static GeometrySource source_of(const FieldSet *fields, double crease_degrees) {
    return (GeometrySource){TOPOLOGY_TRIANGLES,
                            {[ARRAY_POSITIONS] = field_value(fields, MESH_POSITIONS)->array,
                             [ARRAY_INDICES] = field_value(fields, MESH_INDICES)->array,
                             [ARRAY_NORMALS] = field_value(fields, MESH_NORMALS)->array,
                             [ARRAY_COLORS] = field_value(fields, MESH_COLORS)->array,
                             [ARRAY_UVS] = field_value(fields, MESH_UVS)->array},
                            .crease_degrees = crease_degrees};
}

static bool check(const FieldSet *fields, const Limits *limits, Error *error) {
    return vertex_arrays_check(source_of(fields, 0), limits, error);
}

static Shape shape(const FieldSet *fields, const Appearance *appearance, Resources *resources) {
    return vertex_arrays_shape(source_of(fields, appearance->crease_angle), resources);
}

const NodeType TYPE_MESH = {
    .name = "mesh",
    .doc = "Triangles.",
    .fields = SPAN(FIELDS),
    .check = check,
    .shape = shape,
};

#include "scene/nodes/mesh.h"

#include "scene/deformation.h"
#include "scene/nodes/vertex_arrays.h"
#include "scene/rule.h"
#include "scene/warnings.h"

static const Field FIELDS[] = {
    POSITIONS_FIELD,
    {"indices", FIELD_INDICES,
     "The vertices of each face in turn, counter-clockwise from the front. By default the vertices "
     "in order.",
     .size = 1},
    {"normals", FIELD_POINTS, "x, y, z for each vertex. By default made with the crease angle.",
     .size = 3},
    COLORS_FIELD,
    OPACITIES_FIELD,
    {"uvs", FIELD_POINTS, "u, v for each vertex. (0, 0) is the top left of an image.", .size = 2},
    {"uvs2", FIELD_POINTS, "A second u, v for each vertex, for textures whose uv_set is 1.",
     .size = 2},
    {"face_sizes", FIELD_INDICES,
     "How many corners each face has. A face may be concave. By default all have 3.", .size = 1},
    {"face_colors", FIELD_COLORS, "sRGB for each face: 0 to 1, or 0 to 255 as u8.", .size = 3},
    {"face_materials", FIELD_PALETTE,
     "For each face, a material node whose set fields apply after the mesh's own, or null."},
    DEFORMATION_FIELDS,
};

static GeometrySource source_of(const FieldSet *fields, double crease_degrees) {
    return (GeometrySource){TOPOLOGY_TRIANGLES,
                            {[ARRAY_POSITIONS] = field_value(fields, MESH_POSITIONS)->array,
                             [ARRAY_INDICES] = field_value(fields, MESH_INDICES)->array,
                             [ARRAY_NORMALS] = field_value(fields, MESH_NORMALS)->array,
                             [ARRAY_COLORS] = field_value(fields, MESH_COLORS)->array,
                             [ARRAY_OPACITIES] = field_value(fields, MESH_OPACITIES)->array,
                             [ARRAY_UVS] = field_value(fields, MESH_UVS)->array,
                             [ARRAY_UVS2] = field_value(fields, MESH_UVS2)->array,
                             [ARRAY_FACE_SIZES] = field_value(fields, MESH_FACE_SIZES)->array,
                             [ARRAY_FACE_COLORS] = field_value(fields, MESH_FACE_COLORS)->array},
                            .crease_degrees = crease_degrees};
}

static const Palette *palette_of(const FieldSet *fields) {
    const Palette *palette = field_value(fields, MESH_FACE_MATERIALS)->palette;
    return palette && array_count(palette->choices) > 0 ? palette : NULL;
}

static bool check(const FieldSet *fields, const Scene *scene, Error *error) {
    GeometrySource source = source_of(fields, 0);
    if (!vertex_arrays_check(fields, source, scene->limits, error)) {
        return false;
    }
    const Array *sizes = source.arrays[ARRAY_FACE_SIZES];
    size_t faces = array_count(sizes) ? array_count(sizes) : vertex_arrays_corners(&source) / 3;
    size_t colors = array_count(source.arrays[ARRAY_FACE_COLORS]);
    if (colors > 0 && colors != faces * 3) {
        return fail_field(error, "face_colors",
                          "face_colors has %zu numbers, but %zu faces need %zu", colors, faces,
                          faces * 3);
    }
    const Palette *palette = palette_of(fields);
    return !palette || array_count(palette->choices) == faces ||
           fail_field(error, "face_materials",
                      "face_materials has %zu entries, but there are %zu faces",
                      array_count(palette->choices), faces);
}

static Shape shape(const FieldSet *fields, const Appearance *appearance, Resources *resources) {
    Shape mesh = vertex_arrays_shape(source_of(fields, appearance->crease_angle), resources);
    mesh.palette = palette_of(fields);
    return mesh;
}

static void warn(const Scene *scene, const Node *node, GPtrArray *warnings) {
    const Palette *palette = palette_of(node->fields);
    for (size_t i = 0; palette && i < palette->ids.count; i++) {
        const char *id = palette->ids.items[i];
        warn_unset(warnings, "a face's material", id, id ? material_problem(scene, id) : NULL);
    }
    deformation_warn(scene, node, warnings);
}

const NodeType TYPE_MESH = {
    .name = "mesh",
    .doc = "Triangles or polygons.",
    .deformable = true,
    .fields = SPAN(FIELDS),
    .check = check,
    .shape = shape,
    .warn = warn,
};

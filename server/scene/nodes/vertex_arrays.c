#include "scene/nodes/vertex_arrays.h"

#include <inttypes.h>

#include "scene/deformation.h"

static bool check_per_vertex(const Array *array, const char *name, size_t size, size_t vertices,
                             Error *error) {
    size_t count = array_count(array);
    return count == 0 || count == vertices * size ||
           fail_field(error, name, "%s has %zu numbers, but %zu vertices need %zu", name, count,
                      vertices, vertices * size);
}

size_t vertex_arrays_corners(const GeometrySource *source) {
    const Array *indices = source->arrays[ARRAY_INDICES];
    return indices ? array_count(indices) : array_count(source->arrays[ARRAY_POSITIONS]) / 3;
}

static bool count_elements(const GeometrySource *source, size_t *elements, Error *error) {
    size_t corners = vertex_arrays_corners(source);
    const char *counted = source->arrays[ARRAY_INDICES] ? "indices" : "positions";
    const Array *sizes = source->arrays[ARRAY_FACE_SIZES];
    if (array_count(sizes) == 0) {
        *elements = corners / source->topology;
        return source->strip || corners % source->topology == 0 ||
               fail_field(error, counted, "%s gives %zu corners, and each %s needs %d", counted,
                          corners, source->topology == TOPOLOGY_LINES ? "segment" : "triangle",
                          source->topology);
    }
    if (sizes->smallest < 3) {
        return fail_field(error, "face_sizes", "face_sizes has %u, but a face needs 3 corners",
                          sizes->smallest);
    }
    *elements = corners - 2 * array_count(sizes);
    return sizes->sum == corners ||
           fail_field(error, "face_sizes",
                      "face_sizes adds up to %" PRIu64 ", but %s gives %zu corners", sizes->sum,
                      counted, corners);
}

bool vertex_arrays_check(const FieldSet *fields, GeometrySource source, const Limits *limits,
                         Error *error) {
    size_t vertices = array_count(source.arrays[ARRAY_POSITIONS]) / 3;
    const Array *indices = source.arrays[ARRAY_INDICES];
    if (array_count(indices) > 0 && indices->largest >= vertices) {
        return fail_field(error, "indices", "indices has %u, but there are only %zu vertices",
                          indices->largest, vertices);
    }
    size_t elements = 0;
    if (!count_elements(&source, &elements, error)) {
        return false;
    }
    if (elements > limits->node_triangles) {
        return fail(error, ERROR_LIMIT,
                    "a node may have %" PRIu64 " elements (the limit node_triangles); split it",
                    limits->node_triangles);
    }
    return check_per_vertex(source.arrays[ARRAY_NORMALS], "normals", 3, vertices, error) &&
           check_per_vertex(source.arrays[ARRAY_COLORS], "colors", 3, vertices, error) &&
           check_per_vertex(source.arrays[ARRAY_OPACITIES], "opacities", 1, vertices, error) &&
           check_per_vertex(source.arrays[ARRAY_UVS], "uvs", 2, vertices, error) &&
           check_per_vertex(source.arrays[ARRAY_UVS2], "uvs2", 2, vertices, error) &&
           deformation_check(fields, &source, error);
}

Shape vertex_arrays_shape(GeometrySource source, Resources *resources) {
    for (int role = 0; role < ARRAY_ROLE_COUNT; role++) {
        if (source.arrays[role] && array_count(source.arrays[role]) == 0) {
            if (role == ARRAY_INDICES) {
                return (Shape){0};
            }
            source.arrays[role] = NULL;
        }
    }
    return source.arrays[ARRAY_POSITIONS]
               ? (Shape){geometry_from_arrays(resources, &source), VEC3(1, 1, 1)}
               : (Shape){0};
}

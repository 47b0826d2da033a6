// What meshes, lines and points have in common.
#pragma once

#include "scene/scene.h"

#define POSITIONS_FIELD                                                                            \
    {                                                                                              \
        "positions", FIELD_POINTS,                                                                 \
            "x, y, z for each vertex. One that is not a number is skipped.", .size = 3             \
    }
#define COLORS_FIELD                                                                               \
    { "colors", FIELD_COLORS, "sRGB for each vertex: 0 to 1, or 0 to 255 as u8.", .size = 3 }
#define OPACITIES_FIELD                                                                            \
    {                                                                                              \
        "opacities", FIELD_COLORS,                                                                 \
            "Multiplies the opacity at each vertex: 0 to 1, or 0 to 255 as u8.", .size = 1         \
    }

size_t vertex_arrays_corners(const GeometrySource *source);
// Checks that the arrays agree with each other, and with the fields that deform them.
bool vertex_arrays_check(const FieldSet *fields, GeometrySource source, const Limits *limits,
                         Error *error);
Shape vertex_arrays_shape(GeometrySource source, Resources *resources);

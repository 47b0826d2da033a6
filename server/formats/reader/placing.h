// For readers that place shared shapes under groups of their own.
#pragma once

#include "base/json_writer.h"
#include "base/limits.h"
#include "formats/reader/model.h"
#include "geometry/math3d.h"

// Nodes with consecutive numbers, such as the shapes of one mesh.
typedef struct {
    size_t first, end;
} NodeRange;

static inline void model_link_range(Model *model, NodeRange nodes, size_t parent) {
    for (size_t node = nodes.first; node < nodes.end; node++) {
        model_link(model, node, parent);
    }
}

// Writes nothing for the identity.
static inline void fields_put_affine(GString *fields, const Affine *matrix) {
    double columns[16];
    affine_to_columns(matrix, columns);
    if (!affine_equal(matrix, &AFFINE_IDENTITY)) {
        json_put_numbers(fields, "matrix", columns, 16);
    }
}

// An import scales nothing, so this tells the caller what scale would give metres. 0 is unknown.
static inline void fields_put_unit(GString *fields, double meters_per_unit) {
    if (meters_per_unit > 0 && meters_per_unit < LIMIT_MAGNITUDE) {
        json_open_object(fields, "meta");
        json_put_number(fields, "meters_per_unit", meters_per_unit);
        json_close_object(fields);
    }
}

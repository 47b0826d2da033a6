// What the columns of an XYZ file mean: by their names if it has any, else by their values.
#pragma once

#include "formats/reader/model.h"
#include "formats/reader/xyz_row.h"

enum { XYZ_NO_COLUMN = -1 };

typedef struct {
    size_t count;
    int position[3];
    int color[3];  // all or none are XYZ_NO_COLUMN
    int intensity; // only where there is no colour
} XyzColumns;

// `lines` are a sample of the file from its start on, and at least one holds three numbers. Warns
// of what it had to assume, and of the columns that it leaves out.
XyzColumns xyz_columns_choose(XyzDialect dialect, const GPtrArray *lines, Model *model);

static inline bool xyz_row_has(const XyzRow *row, int column) {
    return column != XYZ_NO_COLUMN && row->numbers >> column & 1;
}

static inline bool xyz_row_has_all(const XyzRow *row, const int columns[3]) {
    return xyz_row_has(row, columns[0]) && xyz_row_has(row, columns[1]) &&
           xyz_row_has(row, columns[2]);
}

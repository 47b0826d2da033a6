// One line of an XYZ file as numbers, whichever way the file separates and spells them.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { XYZ_MOST_COLUMNS = 32 };

typedef struct {
    char separator; // ' ' stands for any run of white space, and '\0' for that or a comma
    char decimal_mark;
} XyzDialect;

typedef struct {
    size_t count;
    uint32_t numbers, words; // a bit for each column that holds one; an empty column has neither
    double values[XYZ_MOST_COLUMNS];
    size_t grouped_count; // of numbers such as 1,234.5
} XyzRow;

// Stops at a comment. Columns past XYZ_MOST_COLUMNS are ignored.
void xyz_row_read(XyzDialect dialect, const char *line, XyzRow *row);

// The first of three numbers side by side, or -1.
int xyz_row_find_triple(const XyzRow *row);

// The dialect in which most of `lines` hold three numbers. False if none does in any.
bool xyz_dialect_choose(const GPtrArray *lines, XyzDialect *dialect);

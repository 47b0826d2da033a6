#include "formats/reader/xyz_columns.h"

#include <string.h>

#include "base/list.h"
#include "geometry/math3d.h"

typedef enum { X, Y, Z, RED, GREEN, BLUE, INTENSITY, ROLE_COUNT } Role;

// Fewer rows than this may rise by chance.
enum { ROWS_TO_SHOW_NUMBERING = 8 };

typedef struct {
    double min, max;
    bool has_fractions, always_rises;
} Range;

typedef struct {
    LIST(XyzRow) rows;
    Range ranges[XYZ_MOST_COLUMNS];
    uint32_t numbers; // the columns that hold one in most rows
    uint32_t filled;  // those that hold anything in any
    int first;        // of three numbers side by side, in most rows
} Sample;

static uint32_t three_from(int column) {
    return UINT32_C(7) << column;
}

static Range range_of(const Sample *sample, int column, size_t *count) {
    Range range = {INFINITY, -INFINITY, .always_rises = true};
    LIST_EACH (row, &sample->rows) {
        if (xyz_row_has(row, column) && isfinite(row->values[column])) {
            double value = row->values[column];
            range = (Range){lesser(range.min, value), greater(range.max, value),
                            range.has_fractions || value != floor(value),
                            range.always_rises && value > range.max};
        }
        *count += xyz_row_has(row, column);
    }
    return range;
}

static Sample sample_of(XyzDialect dialect, const GPtrArray *lines) {
    Sample sample = {0};
    size_t votes[XYZ_MOST_COLUMNS] = {0};
    for (size_t i = 0; i < lines->len; i++) {
        XyzRow row;
        xyz_row_read(dialect, lines->pdata[i], &row);
        int first = xyz_row_find_triple(&row);
        if (first >= 0) {
            list_push(&sample.rows, row);
            sample.first = ++votes[first] >= votes[sample.first] ? first : sample.first;
        }
    }
    // The others are titles that happen to hold numbers.
    size_t kept = 0;
    LIST_EACH (row, &sample.rows) {
        if (xyz_row_find_triple(row) == sample.first) {
            sample.filled |= row->numbers | row->words;
            sample.rows.items[kept++] = *row;
        }
    }
    sample.rows.count = kept;
    for (int column = 0; column < XYZ_MOST_COLUMNS; column++) {
        size_t count = 0;
        sample.ranges[column] = range_of(&sample, column, &count);
        sample.numbers |= (uint32_t)(2 * count > kept) << column;
    }
    return sample;
}

static Role role_named(const char *name) {
    static const char *const NAMES[ROLE_COUNT] = {
        " x e east easting posx positionx pointx xcoord points0 ",
        " y n north northing posy positiony pointy ycoord points1 ",
        " z h height elev elevation alt altitude posz positionz pointz zcoord points2 ",
        " r rf red colorr colourr diffusered ",
        " g gf green colorg colourg diffusegreen ",
        " b bf blue colorb colourb diffuseblue ",
        " i int intensity scalarintensity reflectance reflectivity amplitude ",
    };
    g_autoptr(GString) word = g_string_new(" ");
    for (const char *c = name; *c; c++) {
        if (g_ascii_isalnum(*c)) {
            g_string_append_c(word, g_ascii_tolower(*c));
        }
    }
    g_string_append_c(word, ' ');
    Role role = 0;
    while (role < ROLE_COUNT && !strstr(NAMES[role], word->str)) {
        role++;
    }
    return role;
}

// Without a leading comment mark, and without units such as "(m)".
static GStrv split_names(XyzDialect dialect, const char *line) {
    g_autoptr(GString) bare = g_string_new(NULL);
    bool is_unit = false;
    for (const char *c = line + strspn(line, "#/%! "); *c; c++) {
        is_unit |= *c == '(' || *c == '[';
        if (!is_unit) {
            g_string_append_c(bare, *c);
        }
        is_unit &= *c != ')' && *c != ']';
    }
    char separator[] = {dialect.separator, '\0'};
    if (dialect.separator && dialect.separator != ' ' && strchr(bare->str, dialect.separator)) {
        return g_strsplit(bare->str, separator, -1);
    }
    g_auto(GStrv) pieces = g_strsplit_set(bare->str, " \t,;", -1);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (char **piece = pieces; *piece; piece++) {
        if (**piece) {
            g_strv_builder_add(names, *piece);
        }
    }
    return g_strv_builder_end(names);
}

// False unless the line names the three coordinates, over columns of numbers.
static bool read_names(XyzDialect dialect, const char *line, const Sample *sample,
                       XyzColumns *columns) {
    int found[ROLE_COUNT + 1];
    for (Role role = 0; role <= ROLE_COUNT; role++) {
        found[role] = XYZ_NO_COLUMN;
    }
    g_auto(GStrv) names = split_names(dialect, line);
    int count = (int)g_strv_length(names);
    // A sentence such as "Columns: x y z" has more words than there are columns.
    if (count > (int)columns->count && *names[count - 1]) {
        return false;
    }
    for (int column = MIN(count, XYZ_MOST_COLUMNS) - 1; column >= 0; column--) {
        found[sample->numbers >> column & 1 ? role_named(names[column]) : ROLE_COUNT] = column;
    }
    if (MIN(found[X], MIN(found[Y], found[Z])) == XYZ_NO_COLUMN) {
        return false;
    }
    memcpy(columns->position, found + X, sizeof columns->position);
    if (MIN(found[RED], MIN(found[GREEN], found[BLUE])) != XYZ_NO_COLUMN) {
        memcpy(columns->color, found + RED, sizeof columns->color);
    } else {
        columns->intensity = found[INTENSITY];
    }
    return true;
}

static bool find_names(XyzDialect dialect, const GPtrArray *lines, const Sample *sample,
                       XyzColumns *columns) {
    for (size_t i = 0; i < lines->len; i++) {
        XyzRow row;
        xyz_row_read(dialect, lines->pdata[i], &row);
        if (xyz_row_find_triple(&row) == sample->first) {
            break;
        }
        if (read_names(dialect, lines->pdata[i], sample, columns)) {
            return true;
        }
    }
    return false;
}

// Surveyors number their points.
static bool starts_with_numbering(const Sample *sample) {
    int first = sample->first;
    return first + 3 < XYZ_MOST_COLUMNS && sample->numbers >> (first + 3) & 1 &&
           sample->rows.count >= ROWS_TO_SHOW_NUMBERING && sample->ranges[first].always_rises &&
           !sample->ranges[first].has_fractions && sample->ranges[first + 3].has_fractions;
}

static bool holds_normals(const Sample *sample, int first) {
    size_t units = 0, zeros = 0;
    LIST_EACH (row, &sample->rows) {
        bool is_whole = (row->numbers & three_from(first)) == three_from(first);
        double length = is_whole ? hypot(hypot(row->values[first], row->values[first + 1]),
                                         row->values[first + 2])
                                 : 0;
        units += fabs(length - 1) < 0.01;
        zeros += !(length > 0);
    }
    return units > 0 && units + zeros == sample->rows.count;
}

// Bytes, fractions of one, or 16 bits in earnest.
static bool holds_colors(const Sample *sample, int first) {
    bool are_bytes = true, are_fractions = true, are_words = true;
    for (const Range *range = sample->ranges + first; range < sample->ranges + first + 3; range++) {
        are_bytes &= range->min >= 0 && range->max <= UINT8_MAX && !range->has_fractions;
        are_fractions &= range->min >= 0 && range->max <= 1;
        are_words &= range->min >= 0 && range->max <= UINT16_MAX && !range->has_fractions &&
                     (range->max > UINT8_MAX || range->max == 0);
    }
    return are_bytes || are_fractions || are_words;
}

// A bit for the first column of each three among `spare` that pass the test.
static uint32_t find_triples(const Sample *sample, uint32_t spare,
                             bool (*test)(const Sample *, int)) {
    uint32_t found = 0;
    for (int first = 0; first + 2 < XYZ_MOST_COLUMNS; first++) {
        bool is_spare = (spare & three_from(first)) == three_from(first);
        found |= (uint32_t)(is_spare && test(sample, first)) << first;
    }
    return found;
}

// Of four, scanners put the intensity first. A last one that never changes is an alpha.
static int choose_colors(const Sample *sample, uint32_t candidates, Model *model) {
    int first = g_bit_nth_lsf(candidates, -1);
    if (candidates >> first == 1) {
        return first;
    }
    if (candidates >> first == 3) {
        const Range *last = &sample->ranges[first + 3];
        first += last->min != last->max || last->max == 0;
    }
    model_warn(model,
               "columns %d to %d are taken as red, green and blue, though others could be; a first "
               "line of names, such as 'x y z intensity r g b', settles it",
               first + 1, first + 3);
    return first;
}

// Returns the columns that it has used or warned of.
static uint32_t guess(const Sample *sample, XyzColumns *columns, Model *model) {
    int first = sample->first + starts_with_numbering(sample);
    if (first != sample->first) {
        model_warn(model, "column %d is taken as the points' numbers, and %d to %d as x, y and z",
                   first, first + 1, first + 3);
    }
    uint32_t known = three_from(sample->first) | three_from(first);
    int normal = g_bit_nth_msf(find_triples(sample, sample->numbers & ~known, holds_normals), -1);
    if (normal >= 0) {
        model_warn(model, "columns %d to %d are taken as normals, and left out: points are not lit",
                   normal + 1, normal + 3);
        known |= three_from(normal);
    }
    uint32_t spare = sample->numbers & ~known;
    uint32_t candidates = find_triples(sample, spare, holds_colors);
    int red = candidates ? choose_colors(sample, candidates, model) : XYZ_NO_COLUMN;
    for (int i = 0; i < 3; i++) {
        columns->position[i] = first + i;
        columns->color[i] = candidates ? red + i : XYZ_NO_COLUMN;
    }
    if (!candidates && (columns->intensity = g_bit_nth_lsf(spare, first)) >= 0) {
        model_warn(model, "column %d is taken as intensity, and shown in shades of grey",
                   columns->intensity + 1);
    }
    return known;
}

static uint32_t bit_of(int column) {
    return column == XYZ_NO_COLUMN ? 0 : UINT32_C(1) << column;
}

static void warn_of_unused(const XyzColumns *columns, uint32_t unused, Model *model) {
    for (int i = 0; i < 3; i++) {
        unused &= ~(bit_of(columns->position[i]) | bit_of(columns->color[i]) |
                    bit_of(columns->intensity));
    }
    g_autoptr(GString) list = g_string_new(NULL);
    for (int column = -1; (column = g_bit_nth_lsf(unused, column)) >= 0;) {
        g_string_append_printf(list, "%s%d", list->len ? ", " : "", column + 1);
    }
    if (unused) {
        model_warn(model,
                   strchr(list->str, ',') ? "columns %s are left out" : "column %s is left out",
                   list->str);
    }
}

XyzColumns xyz_columns_choose(XyzDialect dialect, const GPtrArray *lines, Model *model) {
    Sample sample = sample_of(dialect, lines);
    XyzColumns columns = {.count = sample.rows.items[0].count,
                          .color = {XYZ_NO_COLUMN, XYZ_NO_COLUMN, XYZ_NO_COLUMN},
                          .intensity = XYZ_NO_COLUMN};
    uint32_t known =
        find_names(dialect, lines, &sample, &columns) ? 0 : guess(&sample, &columns, model);
    warn_of_unused(&columns, sample.filled & ~known, model);
    list_free(&sample.rows);
    return columns;
}

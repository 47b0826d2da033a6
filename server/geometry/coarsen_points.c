#include "geometry/coarsen.h"
#include "geometry/numbering.h"

// Beyond this mean difference, of 255, it shows which of a cell's points is drawn.
#define TOLERATED_COLOR 12.0
// In cells' sides: how far a point must be from the mean of its neighbours to count as on an
// outline, and how much further out another must be to be kept with it.
#define OUTLINE_OFFSET 0.35
#define OUTLINE_GAIN 0.1

typedef struct {
    const PackedMesh *patch;
    size_t stride;
    Vec3 corner;
    double side; // of a cell
    Numbering cells;
    uint32_t *cell_of;
    uint32_t *kept; // for each cell, the point nearest its middle
    double *gaps;   // from there
} Grid;

// In cells' sides, from the corner.
static Vec3 place_of(const Grid *grid, uint32_t point) {
    Vec3 at = vec3_from_floats(patch_vertex(grid->patch, grid->stride, point));
    return vec3_scale(vec3_sub(at, grid->corner), 1 / grid->side);
}

// Returns how many cells have points.
static size_t fill_cells(Grid *grid) {
    numbering_clear(&grid->cells);
    for (uint32_t point = 0; point < grid->patch->vertex_count; point++) {
        Vec3 at = place_of(grid, point);
        Key key = {(uint32_t)at.x, (uint32_t)at.y, (uint32_t)at.z};
        Vec3 offset = vec3_sub(at, VEC3(key.a + 0.5, key.b + 0.5, key.c + 0.5));
        size_t known = grid->cells.keys.count;
        uint32_t cell = grid->cell_of[point] = numbering_add(&grid->cells, key);
        if (cell == known || vec3_dot(offset, offset) < grid->gaps[cell]) {
            grid->kept[cell] = point;
            grid->gaps[cell] = vec3_dot(offset, offset);
        }
    }
    return grid->cells.keys.count;
}

typedef struct {
    Vec3 outward; // the sum of the ways from its neighbours
    double neighbours;
    double reach; // of `outermost`, that way
    uint32_t outermost;
} Rim;

static void find_rims(const Grid *grid, Rim *rims) {
    for (uint32_t cell = 0; cell < grid->cells.keys.count; cell++) {
        Key key = grid->cells.keys.items[cell];
        Vec3 at = place_of(grid, grid->kept[cell]);
        // Each pair of neighbours is met once.
        for (uint32_t i = 0; i < 27 / 2; i++) {
            uint32_t other = numbering_find(
                &grid->cells, (Key){key.a + i % 3 - 1, key.b + i / 3 % 3 - 1, key.c + i / 9 - 1});
            if (other != NUMBER_NONE) {
                Vec3 way = vec3_sub(at, place_of(grid, grid->kept[other]));
                rims[cell] = (Rim){vec3_add(rims[cell].outward, way), rims[cell].neighbours + 1};
                rims[other] = (Rim){vec3_sub(rims[other].outward, way), rims[other].neighbours + 1};
            }
        }
    }
}

// The middles of cells alone would draw every outline in by half a cell. Returns how many are kept.
static size_t keep_outlines(Grid *grid) {
    size_t cells = grid->cells.keys.count, count = cells;
    g_autofree Rim *rims = g_new0(Rim, cells);
    find_rims(grid, rims);
    for (uint32_t point = 0; point < grid->patch->vertex_count; point++) {
        uint32_t cell = grid->cell_of[point];
        Rim *rim = &rims[cell];
        double offset = vec3_length(rim->outward);
        if (offset < OUTLINE_OFFSET * rim->neighbours) {
            continue;
        }
        Vec3 way = vec3_sub(place_of(grid, point), place_of(grid, grid->kept[cell]));
        double reach = offset > 0 ? vec3_dot(way, rim->outward) / offset : vec3_length(way);
        if (reach > rim->reach) {
            rim->reach = reach;
            rim->outermost = point;
        }
    }
    for (size_t cell = 0; cell < cells; cell++) {
        if (rims[cell].reach > OUTLINE_GAIN) {
            grid->kept[count++] = rims[cell].outermost;
        }
    }
    return count;
}

static double color_difference(const Grid *grid, VertexFormat format) {
    size_t count = grid->patch->vertex_count;
    const uint8_t *colors = grid->patch->vertices + vertex_offset(format, VERTEX_COLOR);
    double sum = 0;
    for (size_t point = 0; format & VERTEX_COLOR && point < count; point++) {
        const uint8_t *own = colors + point * grid->stride;
        const uint8_t *shown = colors + grid->kept[grid->cell_of[point]] * grid->stride;
        for (int i = 0; i < 4; i++) {
            sum += (own[i] - shown[i]) * (own[i] - shown[i]);
        }
    }
    return sqrt(sum / (3.0 * (double)count));
}

Coarsened coarsen_points(const PackedMesh *patch, VertexFormat format, size_t points) {
    size_t count = patch->vertex_count;
    Box bounds = patch_bounds(patch, (Layout){TOPOLOGY_POINTS, format});
    double extent = greater(vec3_largest(box_size(&bounds)), FLT_MIN);
    g_autofree uint32_t *cell_of = g_new(uint32_t, count);
    g_autofree double *gaps = g_new(double, count);
    // The first guess suits a flat surface; fuller shapes need larger cells.
    Grid grid = {patch,
                 vertex_size(format),
                 bounds.min,
                 0.7 * extent / sqrt((double)points),
                 .cell_of = cell_of,
                 g_new(uint32_t, count),
                 gaps};
    size_t cells = fill_cells(&grid);
    // A few far points make the guess too large.
    for (int tries = 0; cells < points / 2 && tries < 8; tries++) {
        grid.side *= greater(sqrt((double)cells / (double)points), 0.2);
        cells = fill_cells(&grid);
    }
    while (cells > points) {
        grid.side *= greater(sqrt((double)cells / (double)points), 1.1);
        cells = fill_cells(&grid);
    }
    double spacing = grid.side * greater(1, color_difference(&grid, format) / TOLERATED_COLOR);
    PackedMesh mesh = {count, keep_outlines(&grid), g_memdup2(patch->vertices, count * grid.stride),
                       grid.kept};
    numbering_clear(&grid.cells);
    return (Coarsened){g_memdup2(&mesh, sizeof mesh), {spacing, spacing}};
}

#include "geometry/coarsen.h"
#include "geometry/numbering.h"

// Beyond this mean difference, of 255, it shows which of a cell's points is drawn.
#define TOLERATED_COLOR 12.0

typedef struct {
    const PackedMesh *patch;
    size_t stride;
    Vec3 corner;
    double side; // of a cell
    uint32_t *cell_of;
    uint32_t *kept; // for each cell, the point nearest its middle
    double *gaps;   // from there
} Grid;

// Returns how many cells have points.
static size_t fill_cells(Grid *grid) {
    g_auto(Numbering) cells = {0};
    for (uint32_t point = 0; point < grid->patch->vertex_count; point++) {
        Vec3 at = vec3_from_floats(patch_vertex(grid->patch, grid->stride, point));
        at = vec3_scale(vec3_sub(at, grid->corner), 1 / grid->side);
        Key key = {(uint32_t)at.x, (uint32_t)at.y, (uint32_t)at.z};
        Vec3 offset = vec3_sub(at, VEC3(key.a + 0.5, key.b + 0.5, key.c + 0.5));
        size_t known = cells.keys.count;
        uint32_t cell = grid->cell_of[point] = numbering_add(&cells, key);
        if (cell == known || vec3_dot(offset, offset) < grid->gaps[cell]) {
            grid->kept[cell] = point;
            grid->gaps[cell] = vec3_dot(offset, offset);
        }
    }
    return cells.keys.count;
}

static double color_difference(const Grid *grid, VertexFormat format) {
    size_t count = grid->patch->vertex_count;
    const uint8_t *colors = grid->patch->vertices + vertex_offset(format, VERTEX_COLOR);
    double sum = 0;
    for (size_t point = 0; format & VERTEX_COLOR && point < count; point++) {
        const uint8_t *own = colors + point * grid->stride;
        const uint8_t *shown = colors + grid->kept[grid->cell_of[point]] * grid->stride;
        for (int i = 0; i < 3; i++) {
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
    Grid grid = {patch,   vertex_size(format),    bounds.min, 0.7 * extent / sqrt((double)points),
                 cell_of, g_new(uint32_t, count), gaps};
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
    PackedMesh mesh = {count, cells, g_memdup2(patch->vertices, count * grid.stride), grid.kept};
    return (Coarsened){g_memdup2(&mesh, sizeof mesh), {spacing, spacing}};
}

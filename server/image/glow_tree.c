#include "image/glow_tree.h"

#include <glib.h>
#include <math.h>

// The faces are cells 0 to 5, and the quarters of cell i are the four from FACES + 4 i.
enum { FACES = 6, DEPTH = 7, LEAVES = FACES << 2 * DEPTH, BRANCHES = (LEAVES - FACES) / 3 };

// A cell counts as one point when its side is under both of these: a share of its distance from the
// lobe's core, and an angle that keeps the horizon sharp.
#define COARSENESS 0.5F
#define WIDEST_POINT 0.3F

// Gives a black cell a centre, and is too faint to move that of any other.
#define FAINTEST 1e-20

typedef struct {
    float centre[3];
    float sums[4]; // of radiance times solid angle, and last of the solid angle itself
} Cell;

struct GlowTree {
    Cell cells[BRANCHES + LEAVES];
};

// What a cell is made from.
typedef struct {
    double moment[3], sums[4];
} Tally;

static void direction_at(float u, float v, float direction[3]) {
    float around = 2 * (float)G_PI * u, down = (float)G_PI * v;
    direction[0] = sinf(down) * cosf(around);
    direction[1] = cosf(down);
    direction[2] = sinf(down) * sinf(around);
}

static size_t leaf_towards(const float direction[3]) {
    int axis = fabsf(direction[1]) > fabsf(direction[0]);
    axis = fabsf(direction[2]) > fabsf(direction[axis]) ? 2 : axis;
    unsigned place[2];
    for (int i = 0; i < 2; i++) {
        float across = direction[(axis + 1 + i) % 3] / fabsf(direction[axis]);
        place[i] = MIN((unsigned)((across + 1) / 2 * (1 << DEPTH)), (1U << DEPTH) - 1);
    }
    size_t cell = 2 * (size_t)axis + (direction[axis] < 0);
    for (int bit = DEPTH - 1; bit >= 0; bit--) {
        cell = FACES + 4 * cell + (place[0] >> bit & 1) + 2 * (place[1] >> bit & 1);
    }
    return cell;
}

static void tally_row(const Radiance *image, int y, Tally *tallies) {
    double band = cos(G_PI * y / image->height) - cos(G_PI * (y + 1) / image->height);
    double solid_angle = band * 2 * G_PI / image->width;
    for (int x = 0; x < image->width; x++) {
        const float *rgb = image->rgb + 3 * ((size_t)y * image->width + x);
        float direction[3];
        direction_at(((float)x + 0.5F) / (float)image->width,
                     ((float)y + 0.5F) / (float)image->height, direction);
        Tally *tally = &tallies[leaf_towards(direction)];
        double power = (FAINTEST + rgb[0] + rgb[1] + rgb[2]) * solid_angle;
        for (int i = 0; i < 3; i++) {
            tally->moment[i] += direction[i] * power;
            tally->sums[i] += rgb[i] * solid_angle;
        }
        tally->sums[3] += solid_angle;
    }
}

static Cell cell_from(const Tally *tally) {
    const double *moment = tally->moment;
    double length = sqrt(moment[0] * moment[0] + moment[1] * moment[1] + moment[2] * moment[2]);
    Cell cell = {.sums[3] = (float)tally->sums[3]};
    for (int i = 0; i < 3 && length > 0; i++) {
        cell.centre[i] = (float)(moment[i] / length);
        cell.sums[i] = (float)tally->sums[i];
    }
    return cell;
}

static void add_tally(Tally *whole, const Tally *part) {
    for (int i = 0; i < 3; i++) {
        whole->moment[i] += part->moment[i];
    }
    for (int i = 0; i < 4; i++) {
        whole->sums[i] += part->sums[i];
    }
}

GlowTree *glow_tree_new(const Radiance *image) {
    g_autofree Tally *tallies = g_new0(Tally, BRANCHES + LEAVES);
    for (int y = 0; y < image->height; y++) {
        tally_row(image, y, tallies);
    }
    GlowTree *tree = g_new(GlowTree, 1);
    for (size_t cell = BRANCHES + LEAVES; cell-- > 0;) {
        tree->cells[cell] = cell_from(&tallies[cell]);
        if (cell >= FACES) {
            add_tally(&tallies[(cell - FACES) / 4], &tallies[cell]);
        }
    }
    return tree;
}

typedef struct {
    const Cell *cells;
    float axis[3], alpha2;
    float sums[4];
} Lobe;

// Of `count` cells in a row, whose sides are at most `side` radians.
static void gather(Lobe *lobe, size_t first, size_t count, float side) {
    // A cell is opened if the square of its distance is under this.
    float reach2 = side > WIDEST_POINT ? INFINITY
                   : first >= BRANCHES ? -INFINITY
                                       : side * side / (COARSENESS * COARSENESS) - 4 * lobe->alpha2;
    float sums[4] = {0};
    for (size_t i = first; i < first + count; i++) {
        const Cell *cell = &lobe->cells[i];
        float x = cell->centre[0] - lobe->axis[0], y = cell->centre[1] - lobe->axis[1];
        float z = cell->centre[2] - lobe->axis[2], chord2 = x * x + y * y + z * z;
        if (chord2 < reach2) {
            gather(lobe, FACES + 4 * i, 4, side / 2);
        } else if (chord2 < 2) {
            // The halfway vector's sine is half the chord, and the light's cosine follows too.
            float spread = lobe->alpha2 + (1 - lobe->alpha2) * chord2 / 4;
            float weight = (1 - chord2 / 2) / (spread * spread);
            for (int k = 0; k < 4; k++) {
                sums[k] += weight * cell->sums[k];
            }
        }
    }
    for (int k = 0; k < 4; k++) {
        lobe->sums[k] += sums[k];
    }
}

void glow_tree_reflect(const GlowTree *tree, float u, float v, float alpha, float rgb[3]) {
    Lobe lobe = {tree->cells, .alpha2 = alpha * alpha};
    direction_at(u, v, lobe.axis);
    gather(&lobe, 0, FACES, 2);
    for (int i = 0; i < 3; i++) {
        rgb[i] = lobe.sums[i] / lobe.sums[3];
    }
}

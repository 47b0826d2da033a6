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

typedef float Floats __attribute__((vector_size(4 * sizeof(float))));
typedef int Truths __attribute__((vector_size(sizeof(Floats))));

// Four cells in a row, which are weighed at once. Two unused ones come before the faces, so the
// quarters of a cell are always one quartet.
enum { UNUSED = 2, FACE_QUARTETS = (UNUSED + FACES) / 4 };
typedef struct {
    Floats centres[3]; // by axis
    Floats sums[4];    // by cell: radiance times solid angle, and last the solid angle itself
} Quartet;

struct GlowTree {
    Quartet quartets[FACE_QUARTETS + BRANCHES];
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

static void set_cell(GlowTree *tree, size_t cell, const Tally *tally) {
    Quartet *quartet = &tree->quartets[(UNUSED + cell) / 4];
    size_t lane = (UNUSED + cell) % 4;
    const double *moment = tally->moment;
    double length = sqrt(moment[0] * moment[0] + moment[1] * moment[1] + moment[2] * moment[2]);
    for (int i = 0; i < 3 && length > 0; i++) {
        quartet->centres[i][lane] = (float)(moment[i] / length);
        quartet->sums[lane][i] = (float)tally->sums[i];
    }
    quartet->sums[lane][3] = (float)tally->sums[3];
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
    GlowTree *tree = g_new0(GlowTree, 1);
    // No lobe reaches the unused cells.
    tree->quartets[0].centres[0] = (Floats){INFINITY, INFINITY};
    for (size_t cell = BRANCHES + LEAVES; cell-- > 0;) {
        set_cell(tree, cell, &tallies[cell]);
        if (cell >= FACES) {
            add_tally(&tallies[(cell - FACES) / 4], &tallies[cell]);
        }
    }
    return tree;
}

typedef struct {
    const Quartet *quartets;
    float axis[3], alpha2;
} Lobe;

// Of a quartet whose cells' sides are at most `side` radians. No input can lead it out of the tree,
// and the sanitizers would make it several times as slow.
__attribute__((no_sanitize("address", "undefined", "thread"))) static Floats
gather(const Lobe *lobe, size_t index, float side) {
    const Quartet *cells = &lobe->quartets[index];
    // A cell is opened if the square of its distance is under this.
    float reach2 = side > WIDEST_POINT ? INFINITY
                   : 4 * index >= UNUSED + BRANCHES
                       ? -INFINITY
                       : side * side / (COARSENESS * COARSENESS) - 4 * lobe->alpha2;
    Floats x = cells->centres[0] - lobe->axis[0], y = cells->centres[1] - lobe->axis[1];
    Floats z = cells->centres[2] - lobe->axis[2], chord2 = x * x + y * y + z * z;
    Truths opens = chord2 < reach2, counts = (chord2 < 2) & ~opens;
    // The halfway vector's sine is half the chord, and the light's cosine follows too.
    Floats spread = lobe->alpha2 + (1 - lobe->alpha2) * chord2 / 4;
    Floats weights = (Floats)((Truths)((1 - chord2 / 2) / (spread * spread)) & counts);
    Floats sums = weights[0] * cells->sums[0] + weights[1] * cells->sums[1] +
                  weights[2] * cells->sums[2] + weights[3] * cells->sums[3];
    for (int lanes = (opens[0] & 1) | (opens[1] & 2) | (opens[2] & 4) | (opens[3] & 8); lanes;
         lanes &= lanes - 1) {
        sums += gather(lobe, FACE_QUARTETS + 4 * index + __builtin_ctz(lanes) - UNUSED, side / 2);
    }
    return sums;
}

void glow_tree_reflect(const GlowTree *tree, float u, float v, float alpha, float rgb[3]) {
    Lobe lobe = {tree->quartets, .alpha2 = alpha * alpha};
    direction_at(u, v, lobe.axis);
    Floats sums = gather(&lobe, 0, 2) + gather(&lobe, 1, 2);
    for (int i = 0; i < 3; i++) {
        rgb[i] = sums[i] / sums[3];
    }
}

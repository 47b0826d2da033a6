#include "geometry/solids.h"

#include <string.h>

#define NO_SOLID SIZE_MAX

// For so many comparisons, cavities look for the shell that holds them most tightly.
enum { MOST_COMPARISONS = 50000000 };

// The smallest of the outer shells around a cavity; else the cavity, which is a solid inside out.
static size_t shell_around(const Shells *shells, size_t cavity, const size_t *outer, size_t count) {
    const Shell *all = shells->list.items;
    size_t best = cavity;
    for (size_t i = 0; i < count; i++) {
        const Shell *shell = &all[outer[i]];
        if (box_contains(&shell->bounds, &all[cavity].bounds) &&
            (best == cavity || fabs(shell->volume) < fabs(all[best].volume))) {
            best = outer[i];
        }
    }
    return best;
}

static void judge_whole(Solids *solids, const Shells *shells) {
    double volume = 0;
    solids->is_complete = true;
    LIST_EACH (shell, &shells->list) {
        volume += shell_is_closed(shell) ? shell->volume : 0;
        solids->is_complete &= shell_is_closed(shell);
    }
    solids->faces_inward = volume < 0;
}

// Lists the solids, and gives the index of each shell's.
static size_t *assign_shells(Solids *solids, const Shells *shells) {
    size_t count = shells->list.count, *solid_of = g_new(size_t, count);
    LIST(size_t) outer = {0}, cavities = {0};
    for (size_t i = 0; i < count; i++) {
        const Shell *shell = &shells->list.items[i];
        solid_of[i] = NO_SOLID;
        if (shell_is_closed(shell) && (shell->volume < 0) != solids->faces_inward) {
            list_push(&cavities, i);
        } else if (shell_is_closed(shell)) {
            list_push(&outer, i);
            solid_of[i] = solids->list.count;
            list_push(&solids->list, (Solid){.bounds = shell->bounds});
        }
    }
    LIST_EACH (cavity, &cavities) {
        size_t around = shell_around(shells, *cavity, outer.items,
                                     MIN(outer.count, MOST_COMPARISONS / cavities.count));
        solid_of[*cavity] = around == *cavity ? solids->list.count : solid_of[around];
        if (around == *cavity) {
            list_push(&solids->list, (Solid){.bounds = shells->list.items[around].bounds});
        }
    }
    list_free(&outer);
    list_free(&cavities);
    return solid_of;
}

// One solid's triangles of the sheet at hand.
typedef struct {
    SheetTriangle largest;
    double largest_area, area;
    double best_area; // of any sheet so far
} Tally;

static void count_in(Tally *tally, Solid *solid, SheetTriangle source, double area) {
    if (tally->largest.sheet != source.sheet) {
        *tally = (Tally){source, .best_area = tally->best_area};
    }
    if (area > tally->largest_area) {
        tally->largest = source;
        tally->largest_area = area;
    }
    tally->area += area;
    if (tally->area >= tally->best_area) {
        tally->best_area = tally->area;
        solid->sample = tally->largest;
    }
}

// Leaves each solid's count at 0, and gives their sum.
static size_t allot_triangles(Solids *solids, const Shells *shells, const size_t *solid_of) {
    LIST_EACH (triangle, &shells->triangles) {
        if (solid_of[triangle->shell] < solids->list.count) {
            solids->list.items[solid_of[triangle->shell]].count++;
        }
    }
    size_t total = 0;
    LIST_EACH (solid, &solids->list) {
        solid->first = total;
        total += solid->count;
        solid->count = 0;
    }
    return total;
}

static void lay_out(Solids *solids, Shells *shells, const size_t *solid_of) {
    size_t total = allot_triangles(solids, shells, solid_of);
    uint32_t *indices = g_new(uint32_t, total * 3);
    solids->mesh = (Mesh){TOPOLOGY_TRIANGLES, shells->positions.count / 3, total,
                          g_steal_pointer(&shells->positions.items), .indices = indices};
    g_autofree Tally *tallies = g_new0(Tally, solids->list.count);
    LIST_EACH (triangle, &shells->triangles) {
        size_t index = solid_of[triangle->shell];
        if (index >= solids->list.count) {
            continue;
        }
        Solid *solid = &solids->list.items[index];
        size_t at = solid->first + solid->count++;
        memcpy(indices + at * 3, triangle->corners, sizeof triangle->corners);
        count_in(&tallies[index], solid, triangle->source,
                 vec3_length(mesh_twice_area(&solids->mesh, at)));
    }
}

static size_t run_count(const Solids *solids) {
    return (solids->mesh.element_count + RUN_TRIANGLES - 1) / RUN_TRIANGLES;
}

// Meshes mostly list neighbours together, so these serve as well as a tree, and need no sorting.
static void bound_runs(Solids *solids) {
    solids->runs = g_new(Box, run_count(solids));
    for (size_t run = 0; run < run_count(solids); run++) {
        Mesh part = solids->mesh;
        part.indices += run * RUN_TRIANGLES * 3;
        part.element_count = MIN(part.element_count - run * RUN_TRIANGLES, RUN_TRIANGLES);
        solids->runs[run] = mesh_bounds(&part, NULL, NULL);
    }
}

Solids solids_find(const Sheet *sheets, size_t count) {
    Solids solids = {.mesh.topology = TOPOLOGY_TRIANGLES};
    g_auto(Shells) shells = shells_find(sheets, count);
    judge_whole(&solids, &shells);
    g_autofree size_t *solid_of = assign_shells(&solids, &shells);
    if (solids.list.count > 0) {
        lay_out(&solids, &shells, solid_of);
        bound_runs(&solids);
    }
    return solids;
}

size_t solids_bytes(const Solids *solids) {
    return (solids->mesh.vertex_count + solids->mesh.element_count) * 3 * sizeof(float) +
           solids->list.capacity * sizeof(Solid) + run_count(solids) * sizeof(Box);
}

void solids_clear(Solids *solids) {
    g_free((void *)solids->mesh.positions);
    g_free((void *)solids->mesh.indices);
    g_free(solids->runs);
    list_free(&solids->list);
}

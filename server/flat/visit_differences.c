// The recursion is bounded by DEEPEST_BRANCH.
#include "base/sort.h"
#include "flat/tree_key.h"
#include "flat/visit.h"

typedef LIST(SortEntry) Heap; // items with one centre, by their path's hash

// The path's hash decides which of two surfaces at equal depth shows.
static bool draws_alike(const Item *a, const Item *b) {
    for (size_t i = 0; i < G_N_ELEMENTS(a->color); i++) {
        if (a->color[i] != b->color[i]) {
            return false;
        }
    }
    return a->path->hash == b->path->hash && a->geometry == b->geometry &&
           a->material == b->material && a->lights == b->lights && a->enclosure == b->enclosure &&
           a->cull == b->cull && a->alpha_mode == b->alpha_mode && a->on_top == b->on_top &&
           affine_equal(&a->world, &b->world);
}

static void report(const Comparison *comparison, const Volume *volume) {
    if (volume) {
        comparison->differs(comparison->data, volume);
    }
}

static bool spend(Comparison *comparison) {
    return comparison->effort > 0 && comparison->effort--;
}

static bool gather(Comparison *comparison, const Volume *volume, Heap *heap) {
    if (volume->is_item) {
        list_push(heap, (SortEntry){((const Item *)volume)->path->hash, (uintptr_t)volume});
        return spend(comparison);
    }
    for (int i = 0; i < BRANCH_WIDTH; i++) {
        const Volume *child = ((const Branch *)volume)->children[i];
        if (child && !gather(comparison, child, heap)) {
            return false;
        }
    }
    return true;
}

static void compare_sorted(const Comparison *comparison, const Heap *first, const Heap *second) {
    for (size_t i = 0, j = 0; i < first->count || j < second->count;) {
        const Item *a = i < first->count ? (const Item *)first->items[i].index : NULL;
        const Item *b = j < second->count ? (const Item *)second->items[j].index : NULL;
        if (a && b && draws_alike(a, b)) {
            i++;
            j++;
        } else if (a && (!b || a->path->hash <= b->path->hash)) {
            report(comparison, &a->volume);
            i++;
        } else if (b) {
            report(comparison, &b->volume);
            j++;
        }
    }
}

// Items with one centre are placed by their addresses, so one that was rebuilt lies elsewhere.
static void compare_heaps(Comparison *comparison, const Volume *a, const Volume *b) {
    Heap first = {0}, second = {0};
    if (gather(comparison, a, &first) && gather(comparison, b, &second)) {
        sort_by_key(first.items, first.count);
        sort_by_key(second.items, second.count);
        compare_sorted(comparison, &first, &second);
    } else {
        report(comparison, a);
        report(comparison, b);
    }
    list_free(&first);
    list_free(&second);
}

static int level_of(const Volume *volume) {
    return volume->is_item ? DEEPEST_BRANCH : volume->level;
}

// What it has in one octant of a cell that is its own, or one around it.
static const Volume *share_of(const Volume *volume, const Key *key, int level, int index) {
    if (level_of(volume) == level) {
        return ((const Branch *)volume)->children[index];
    }
    return octant(key, level) == index ? volume : NULL;
}

void visit_differences(const Volume *first, const Volume *second, Comparison *comparison) {
    if (first == second || (first && second && first->is_item && second->is_item &&
                            draws_alike((const Item *)first, (const Item *)second))) {
        return;
    }
    if (first && second && !(first->is_item && second->is_item) && spend(comparison)) {
        if (!comparison->matters(comparison->data, first) &&
            !comparison->matters(comparison->data, second)) {
            return;
        }
        Key a = key_of(first), b = key_of(second);
        int level = MIN(level_of(first), level_of(second));
        if (first_difference(&a, &b) >= MIN(level, SPATIAL_LEVELS)) {
            if (level >= SPATIAL_LEVELS) {
                compare_heaps(comparison, first, second);
                return;
            }
            for (int i = 0; i < BRANCH_WIDTH; i++) {
                visit_differences(share_of(first, &a, level, i), share_of(second, &b, level, i),
                                  comparison);
            }
            return;
        }
    }
    report(comparison, first);
    report(comparison, second);
}

#include "flat/bounds_tree.h"

#include <string.h>

#include "base/sort.h"
#include "flat/tree_key.h"

static Branch *branch_new(const Key *key, int level, const Volume *like) {
    Branch *branch = g_new(Branch, 1);
    *branch = (Branch){
        {.references = 1, .level = (uint8_t)level, .traits = like->traits, .bounds = like->bounds}};
    memcpy(branch->key, key->words, sizeof branch->key);
    return branch;
}

static Branch *make_writable(Volume **place) {
    Branch *shared = (Branch *)*place;
    if (shared->volume.references == 1) {
        return shared;
    }
    Key key = key_of(*place);
    Branch *copy = branch_new(&key, shared->volume.level, &shared->volume);
    for (int i = 0; i < BRANCH_WIDTH; i++) {
        copy->children[i] = volume_retain(shared->children[i]);
    }
    volume_release(*place);
    *place = &copy->volume;
    return copy;
}

void bounds_tree_insert(Volume **root, Item *item) {
    Key key = key_of(&item->volume);
    Volume **place = root;
    while (*place) {
        Key other = key_of(*place);
        int level = first_difference(&key, &other);
        if ((*place)->is_item || level < (*place)->level) {
            Branch *fork = branch_new(&key, level, *place);
            fork->children[octant(&other, level)] = *place;
            *place = &fork->volume;
        }
        Branch *branch = make_writable(place);
        box_add_box(&branch->volume.bounds, &item->volume.bounds);
        branch->volume.traits |= item->volume.traits;
        place = &branch->children[octant(&key, branch->volume.level)];
    }
    *place = volume_retain(&item->volume);
}

enum { SORTED_LEVELS = 13 };

// The octants of some levels, from that one down.
static uint64_t way_from(const Key *key, int first_level) {
    uint64_t way = 0;
    for (int level = first_level; level < MIN(first_level + SORTED_LEVELS, SPATIAL_LEVELS);
         level++) {
        way = way << 3 | (uint64_t)octant(key, level);
    }
    return way;
}

void bounds_tree_insert_all(Volume **root, Item *const *items, size_t count) {
    enum { AHEAD = 8 };
    g_autofree Key *keys = g_new(Key, count);
    uint64_t span = 1;
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(&items[MIN(i + AHEAD, count - 1)]->volume.bounds.max);
        keys[i] = key_of(&items[i]->volume);
        for (int axis = 0; axis < 3; axis++) {
            uint64_t word = keys[i].words[axis], first = keys[0].words[axis];
            span |= MAX(word, first) - MIN(word, first);
        }
    }
    // The levels above their span hardly tell them apart, even where they straddle a cell's wall.
    int first_level = MAX(__builtin_clzll(span) - 1, 0);
    g_autofree SortEntry *order = g_new(SortEntry, count);
    for (size_t i = 0; i < count; i++) {
        order[i] = (SortEntry){way_from(&keys[i], first_level), (uintptr_t)items[i]};
    }
    sort_by_key(order, count);
    for (size_t i = 0; i < count; i++) {
        const Item *coming = (const Item *)order[MIN(i + AHEAD, count - 1)].index;
        __builtin_prefetch(coming);
        __builtin_prefetch(&coming->volume.bounds.max);
        bounds_tree_insert(root, (Item *)order[i].index);
    }
}

// Shrinks the branch's box, or replaces the branch with its only child.
static void tighten(Volume **place) {
    Branch *branch = (Branch *)*place;
    Volume *last = NULL;
    int count = 0;
    branch->volume.bounds = BOX_EMPTY;
    branch->volume.traits = 0;
    for (int i = 0; i < BRANCH_WIDTH; i++) {
        if (branch->children[i]) {
            last = branch->children[i];
            count++;
            box_add_box(&branch->volume.bounds, &last->bounds);
            branch->volume.traits |= last->traits;
        }
    }
    if (count == 1) {
        *place = volume_retain(last);
        volume_release(&branch->volume);
    }
}

static bool is_well_inside(const Box *inner, const Box *outer) {
    bool inside = true;
    for (int axis = 0; axis < 3; axis++) {
        inside &=
            inner->min.at[axis] > outer->min.at[axis] && inner->max.at[axis] < outer->max.at[axis];
    }
    return inside;
}

static void remove_key(Volume **place, const Key *key, const Volume *item) {
    if ((*place)->is_item) {
        volume_release(g_steal_pointer(place));
        return;
    }
    Branch *branch = make_writable(place);
    Volume **child = &branch->children[octant(key, branch->volume.level)];
    remove_key(child, key, item);
    // Most branches owe nothing to the item, and their other children need not be read.
    if (!*child || item->traits & ~(*child)->traits ||
        !is_well_inside(&item->bounds, &branch->volume.bounds)) {
        tighten(place);
    }
}

void bounds_tree_remove(Volume **root, const Item *item) {
    Key key = key_of(&item->volume);
    remove_key(root, &key, &item->volume);
}

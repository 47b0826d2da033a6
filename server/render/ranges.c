#include "render/ranges.h"

static int compare_starts(const void *first, const void *second, void *unused G_GNUC_UNUSED) {
    const Range *a = first, *b = second;
    return (a->start > b->start) - (a->start < b->start);
}

static int compare_sizes(const void *first, const void *second) {
    const Range *a = first, *b = second;
    return a->size == b->size ? compare_starts(a, b, NULL) : a->size > b->size ? 1 : -1;
}

Ranges ranges_new(void) {
    return (Ranges){g_tree_new_full(compare_starts, NULL, g_free, NULL), g_tree_new(compare_sizes)};
}

void ranges_clear(Ranges *ranges) {
    g_tree_unref(ranges->by_size);
    g_tree_unref(ranges->by_start);
}

static void insert(Ranges *ranges, Range range) {
    Range *kept = g_memdup2(&range, sizeof range);
    g_tree_insert(ranges->by_start, kept, NULL);
    g_tree_insert(ranges->by_size, kept, NULL);
    ranges->free_size += range.size;
}

static void erase(Ranges *ranges, Range range) {
    g_tree_remove(ranges->by_size, &range);
    g_tree_remove(ranges->by_start, &range);
    ranges->free_size -= range.size;
}

static Range range_at(GTreeNode *node) {
    return node ? *(Range *)g_tree_node_key(node) : (Range){0};
}

bool ranges_take(Ranges *ranges, size_t size, Range *taken) {
    Range found = range_at(g_tree_lower_bound(ranges->by_size, &(Range){.size = size}));
    if (found.size == 0) {
        return false;
    }
    erase(ranges, found);
    if (found.size > size) {
        insert(ranges, (Range){found.start + size, found.size - size});
    }
    *taken = (Range){found.start, size};
    return true;
}

void ranges_give(Ranges *ranges, Range range) {
    GTreeNode *next = g_tree_lower_bound(ranges->by_start, &range);
    Range after = range_at(next);
    Range before = range_at(next ? g_tree_node_previous(next) : g_tree_node_last(ranges->by_start));
    if (after.size > 0 && after.start == range.start + range.size) {
        erase(ranges, after);
        range.size += after.size;
    }
    if (before.size > 0 && before.start + before.size == range.start) {
        erase(ranges, before);
        range = (Range){before.start, before.size + range.size};
    }
    insert(ranges, range);
}

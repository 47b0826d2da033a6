// Keeps track of the free parts of a buffer.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    size_t start, size;
} Range;

typedef struct {
    GTree *by_start, *by_size; // of the same Ranges, none of which touch
    size_t free_size;
} Ranges;

// Nothing is free at first.
Ranges ranges_new(void);
void ranges_clear(Ranges *ranges);

// Takes from the smallest free part that is large enough, if there is one.
bool ranges_take(Ranges *ranges, size_t size, Range *taken);
void ranges_give(Ranges *ranges, Range range);

// Typed growable arrays and constant spans.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A zeroed list is empty. Growing it moves its items.
#define LIST(Type)                                                                                 \
    struct {                                                                                       \
        Type *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        size_t count, capacity;                                                                    \
    }

static inline void *list_grow(void *items, size_t *capacity, size_t needed, size_t item_size) {
    if (items && needed <= *capacity) {
        return items;
    }
    *capacity = MAX(MAX(needed, 1), *capacity * 2);
    return g_realloc_n(items, *capacity, item_size);
}

#define list_reserve(list, needed)                                                                 \
    ((list)->items = list_grow((list)->items, &(list)->capacity, (needed), sizeof *(list)->items))

#define list_push(list, ...)                                                                       \
    (list_reserve(list, (list)->count + 1), (list)->items[(list)->count] = (__VA_ARGS__),          \
     (void)(list)->count++)

#define list_pop(list) ((list)->items[--(list)->count])
#define list_last(list) (&(list)->items[(list)->count - 1])

#define list_free(list)                                                                            \
    (g_free((list)->items), (list)->items = NULL, (void)((list)->count = (list)->capacity = 0))

// Points `item` at each entry of a list or span, which must not grow meanwhile.
#define LIST_EACH(item, list)                                                                      \
    /* NOLINTNEXTLINE(bugprone-macro-parentheses) */                                               \
    for (__typeof__(*(list)->items) *item = (list)->items;                                         \
         (item) && (item) < (list)->items + (list)->count; (item)++)

// Sets the void pointer `value` to each value of a hash table, which must not change meanwhile.
#define TABLE_EACH(value, table)                                                                   \
    /* NOLINTNEXTLINE(bugprone-macro-parentheses) */                                               \
    for (void *value, *value##_place = table_start(&(GHashTableIter){0}, table);                   \
         g_hash_table_iter_next(value##_place, NULL, &(value));)

static inline GHashTableIter *table_start(GHashTableIter *place, GHashTable *table) {
    g_hash_table_iter_init(place, table);
    return place;
}

static inline void string_free(void *string) {
    g_string_free((GString *)string, true);
}

#define SPAN_OF(Type)                                                                              \
    struct {                                                                                       \
        const Type *items;                                                                         \
        size_t count;                                                                              \
    }

#define SPAN(array)                                                                                \
    { (array), G_N_ELEMENTS(array) }

// Where each number stands in a list: for a mesh's indices, the corners at each vertex.
#pragma once

#include <glib.h>
#include <stdint.h>

// Those of number n are places[starts[n]] up to places[starts[n + 1]], rising.
typedef struct {
    uint32_t *starts, *places;
} Fans;

// Every number is below `limit`.
Fans fans_new(const uint32_t *numbers, size_t count, size_t limit);
void fans_clear(Fans *fans);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fans, fans_clear)

static inline uint32_t fan_size(const Fans *fans, size_t number) {
    return fans->starts[number + 1] - fans->starts[number];
}

#define FAN_EACH(place, fans, number)                                                              \
    /* NOLINTNEXTLINE(bugprone-macro-parentheses) */                                               \
    for (const uint32_t *place = (fans)->places + (fans)->starts[number];                          \
         (place) < (fans)->places + (fans)->starts[(number) + 1]; (place)++)

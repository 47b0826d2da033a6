#include "geometry/fans.h"

Fans fans_new(const uint32_t *numbers, size_t count, size_t limit) {
    Fans fans = {g_new0(uint32_t, limit + 2), g_new(uint32_t, count + 1)};
    // Counted two ahead, so that filling leaves each start in its place.
    for (size_t i = 0; i < count; i++) {
        fans.starts[numbers[i] + 2]++;
    }
    for (size_t number = 2; number < limit + 2; number++) {
        fans.starts[number] += fans.starts[number - 1];
    }
    for (size_t i = 0; i < count; i++) {
        fans.places[fans.starts[numbers[i] + 1]++] = (uint32_t)i;
    }
    return fans;
}

void fans_clear(Fans *fans) {
    g_free(fans->starts);
    g_free(fans->places);
}

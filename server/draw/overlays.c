#include "draw/overlays.h"

Overlays overlays_retain(const Overlays *overlays) {
    for (Outline outline = 0; outline < OUTLINE_COUNT; outline++) {
        volume_retain(overlays->outlined[outline]);
    }
    return *overlays;
}

void overlays_release(Overlays *overlays) {
    for (Outline outline = 0; outline < OUTLINE_COUNT; outline++) {
        volume_release(g_steal_pointer(&overlays->outlined[outline]));
    }
}

bool grid_equal(const Grid *a, const Grid *b) {
    return a->opacity == b->opacity && a->spacing == b->spacing && a->height == b->height &&
           vec3_length(vec3_sub(a->color, b->color)) == 0;
}

// A large picture is mostly seen on a dense screen.
int outline_reach(const Camera *camera) {
    return CLAMP(MIN(camera->width, camera->height) / 400, 2, 12);
}

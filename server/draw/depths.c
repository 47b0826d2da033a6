#include "draw/depths.h"

#include <glib.h>

Depths *depths_retain(const Depths *depths) {
    return depths ? g_atomic_rc_box_acquire((Depths *)depths) : NULL;
}

void depths_release(const Depths *depths) {
    if (depths) {
        g_atomic_rc_box_release((Depths *)depths);
    }
}

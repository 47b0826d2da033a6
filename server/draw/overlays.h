// What a view adds to its scene's colours: outlines, and a grid on the ground.
#pragma once

#include "draw/camera.h"
#include "flat/snapshot.h"

// In the order of painting.
typedef enum { OUTLINE_HOVER, OUTLINE_SELECTION, OUTLINE_COUNT } Outline;

// Zeroed is none.
typedef struct {
    double opacity;
    double spacing; // of the finest lines; 0 follows the camera
    double height;  // along the up axis
    Vec3 color;     // sRGB
} Grid;

typedef struct {
    const Volume *outlined[OUTLINE_COUNT]; // each may be NULL
    Grid grid;
} Overlays;

Overlays overlays_retain(const Overlays *overlays);
void overlays_release(Overlays *overlays);

bool grid_equal(const Grid *a, const Grid *b);

// How many pixels beyond its shapes an outline may reach.
int outline_reach(const Camera *camera);

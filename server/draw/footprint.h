// Where in a picture something can show, at most: an octagon, and its least depth.
#pragma once

#include "draw/camera.h"

enum { ALONG_X, ALONG_Y, ALONG_SUM, ALONG_DIFFERENCE, FOOTPRINT_AXES };

// In pixels, whole at their centres. The sum is x + y, and the difference x - y.
typedef struct {
    double low[FOOTPRINT_AXES], high[FOOTPRINT_AXES];
    double depth; // not above 0 if it reaches the eye, and then the rest means nothing
} Footprint;

// `world` may be NULL, for a box in world space.
Footprint footprint_of_box(const Camera *camera, const Box *box, const Affine *world);
Footprint footprint_of_sphere(const Camera *camera, Vec3 center, double radius);

// For lines and points, which reach that many pixels further and are drawn a little nearer.
void footprint_add_stroke(Footprint *footprint, const Camera *camera, double reach);

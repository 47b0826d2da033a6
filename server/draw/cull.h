// Finds the items that may show in a part of a picture.
#pragma once

#include "draw/camera.h"
#include "flat/snapshot.h"

// No line or point reaches further than this from its vertices, in pixels.
enum { STROKE_REACH = LIMIT_STROKE_PIXELS / 2 + 1 };

// The width of a line or the side of a point, in pixels. 0 for triangles.
double stroke_width(const Appearance *appearance, Topology topology);

// How many pixels beyond its bounds a volume may draw.
double stroke_reach(const Volume *volume);

typedef void (*ItemVisitor)(void *data, const Item *item);

// Errs towards a visit. `root` may be NULL.
void cull_frustum(const Volume *root, const Camera *camera, Region region, ItemVisitor visit,
                  void *data);

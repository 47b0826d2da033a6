// Ambient occlusion: how much of its surroundings a point sees, worked out from a smaller picture
// of depths and normals. It reaches over a share of the picture, so it suits scenes of any scale.
#pragma once

#include "draw/camera.h"
#include "flat/snapshot.h"

typedef struct {
    Camera camera; // of the smaller picture
    int scale;     // how many times smaller, at most
    int radius;    // in its pixels: how far a point looks
} Creases;

// In those pixels: how far smoothing and enlarging reach beyond the radius.
enum { CREASE_BLUR = 4 };

bool snapshot_has_creases(const Snapshot *snapshot);

Creases creases_plan(const Camera *camera);

// In the picture's own pixels: how far away a change can make a difference.
int creases_reach(const Camera *camera);

// The part of the smaller picture that lies under a region, and `margin` of its pixels around that.
Region creases_region(const Creases *creases, const Camera *camera, Region region, int margin);

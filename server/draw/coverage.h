// The part of a picture in which anything can show.
#pragma once

#include "draw/camera.h"
#include "flat/snapshot.h"

// Errs towards more, at a cost that does not grow with the scene. It lies within the picture, and
// may have no area.
Region coverage_region(const Snapshot *snapshot, const Camera *camera);

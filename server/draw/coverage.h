// The part of a picture in which anything can show.
#pragma once

#include "draw/camera.h"
#include "flat/snapshot.h"

// Errs towards more, at a cost that does not grow with the scene. It lies within the picture, and
// may have no area. `volume` may be NULL.
Region coverage_region(const Volume *volume, const Camera *camera);

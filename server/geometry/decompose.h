// Any matrix as translations, rotations and scales.
#pragma once

#include "geometry/math3d.h"

// The parts of affine_compose. The quaternion has unit length.
typedef struct {
    Vec3 translation;
    double rotation[4];
    Vec3 scale;
} Trs;

#define TRS_IDENTITY ((Trs){.rotation = {0, 0, 0, 1}, .scale = {{1, 1, 1}}})

// Whether its axes are further from square than rounding to floats would leave them.
bool affine_shears(const Affine *m);

// The matrix must not shear. It may flatten, and a mirror gives one negative scale.
Trs trs_from_affine(const Affine *m);

// Takes a rotation out of the matrix, such that what is left does not shear. The matrix that was
// given is what is left, times that rotation.
Affine affine_unshear(Affine *m);

#include "geometry/intrinsics.h"

#include "geometry/math3d.h"

Intrinsics intrinsics_fitted(const Intrinsics *intrinsics, int width, int height) {
    Intrinsics fitted = *intrinsics;
    if (fitted.height > 0 && (fitted.width != width || fitted.height != height)) {
        double scale = height / fitted.height;
        fitted.fx *= scale;
        fitted.fy *= scale;
        fitted.cx = (width - 1) / 2.0 + (fitted.cx - (fitted.width - 1) / 2) * scale;
        fitted.cy = (height - 1) / 2.0 + (fitted.cy - (fitted.height - 1) / 2) * scale;
    }
    fitted.width = width;
    fitted.height = height;
    return fitted;
}

double intrinsics_fov(const Intrinsics *intrinsics) {
    return 2 * atan(intrinsics->height / 2 / intrinsics->fy) / radians(1);
}

// A pinhole camera's calibration. What is x to the right of the eye, y below it and z ahead of it
// shows at (cx + fx * x / z, cy + fy * y / z), where (0, 0) is the centre of the top left pixel.
#pragma once

typedef struct {
    double fx, fy, cx, cy; // in pixels
    double width, height;  // of the picture that they were measured in; with 0, they suit any
} Intrinsics;

// For a picture of that size. Like a field of view, they keep their height, their middle and their
// shape, and a wider or narrower picture sees more or less at its sides.
Intrinsics intrinsics_fitted(const Intrinsics *intrinsics, int width, int height);

// In degrees: the vertical field of view of a centred camera with the same `fy` and `height`.
double intrinsics_fov(const Intrinsics *intrinsics);

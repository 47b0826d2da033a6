// Frames things by their vertices, where viewpoint_fit goes by a box around them. It reads the
// outermost meshes several times, which is too slow for a view.
#pragma once

#include "draw/camera.h"
#include "query/drawn.h"

// Both keep the viewpoint's direction and lens, and leave a margin in a picture whose width is
// `aspect` times its height. They change nothing if the subject is empty or a single point.

// Moves it so that the subject fills the picture, with equal room on opposite sides.
void framing_fill(Viewpoint *viewpoint, const Drawn *drawn, double aspect);

// Aims it at the middle of the subject's bounds, from as near as shows all of the subject at each
// of so many equal steps of a turn about `axis`.
void framing_circle(Viewpoint *viewpoint, const Drawn *drawn, double aspect, Vec3 axis, int steps);

// Carried about an axis through its target, counter-clockwise.
Viewpoint viewpoint_turned(const Viewpoint *viewpoint, Vec3 axis, double degrees);

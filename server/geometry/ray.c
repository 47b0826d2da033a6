#include "geometry/ray.h"

static const double SLACK = 1e-9;

bool ray_hits_box(const Ray *ray, const Box *box, double *entry) {
    double near = ray->near, far = ray->far;
    for (int axis = 0; axis < 3; axis++) {
        double low = box->min.at[axis] - ray->origin.at[axis];
        double high = box->max.at[axis] - ray->origin.at[axis];
        double slack = SLACK * (fabs(low) + fabs(high));
        double speed = ray->direction.at[axis];
        if (speed == 0) {
            if (low - slack > 0 || high + slack < 0) {
                return false;
            }
            continue;
        }
        double a = (low - slack) / speed, b = (high + slack) / speed;
        near = greater(near, lesser(a, b));
        far = lesser(far, greater(a, b));
    }
    *entry = near;
    return near <= far;
}

// Möller and Trumbore's method.
bool ray_hits_triangle(const Ray *ray, const Vec3 corners[3], Sides sides, TriangleHit *hit) {
    Vec3 edge1 = vec3_sub(corners[1], corners[0]), edge2 = vec3_sub(corners[2], corners[0]);
    Vec3 normal = vec3_cross(edge1, edge2);
    double facing = -vec3_dot(ray->direction, normal);
    if (!(facing > 0 ? sides & SIDE_FRONT : facing < 0 && sides & SIDE_BACK)) {
        return false;
    }
    Vec3 offset = vec3_sub(ray->origin, corners[0]);
    Vec3 swept = vec3_cross(offset, ray->direction);
    double u = vec3_dot(edge2, swept) / facing, v = -vec3_dot(edge1, swept) / facing;
    double distance = vec3_dot(offset, normal) / facing;
    if (!(u >= -SLACK && v >= -SLACK && u + v <= 1 + SLACK && distance >= ray->near &&
          distance <= ray->far)) {
        return false;
    }
    *hit = (TriangleHit){distance, {1 - u - v, u, v}, facing > 0};
    return true;
}

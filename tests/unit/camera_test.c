// Cameras, against the geometry of a pinhole.

#include "unit.h"

#include "draw/camera.h"

#define assert_at(actual, expected) assert_near(vec3_length(vec3_sub(actual, expected)), 0, 1e-9)

static const Box CONTENTS = {{{-1, -2, -3}}, {{5, 2, 1}}};

static Viewpoint slanting(bool orthographic) {
    return (Viewpoint){VEC3(7, 5, 9), VEC3(1, 0, -1), VEC3(0, 1, 0),
                       orthographic,  .fov = 50,      .height = 12};
}

static Vec3 corner_of(const Box *box, int index) {
    Vec3 corner;
    for (int axis = 0; axis < 3; axis++) {
        corner.at[axis] = index >> axis & 1 ? box->max.at[axis] : box->min.at[axis];
    }
    return corner;
}

static void multiply(const double matrix[16], const double vector[4], double product[4]) {
    for (int row = 0; row < 4; row++) {
        product[row] = 0;
        for (int column = 0; column < 4; column++) {
            product[row] += matrix[column * 4 + row] * vector[column];
        }
    }
}

// To OpenGL's normalised device coordinates.
static Vec3 project(const Camera *camera, Vec3 point) {
    double view[16], projection[16], seen[4], clip[4];
    camera_matrices(camera, view, projection);
    multiply(view, (double[]){point.x, point.y, point.z, 1}, seen);
    multiply(projection, seen, clip);
    return vec3_scale(vec3_from(clip), 1 / clip[3]);
}

static void rays_pass_through_the_centres_of_pixels(void **state) {
    (void)state;
    Viewpoint viewpoint = {VEC3(1, 2, 3), VEC3(9, 2, 3), VEC3(0, 0, 1), .fov = 90, .height = 8};
    Camera camera = camera_new(&viewpoint, &CONTENTS, 4, 2);
    // Looking along X with Z up, left is +Y, and a pixel is 1 wide at a depth of 1.
    Ray ray = camera_ray(&camera, 0, 0);
    assert_at(ray.origin, VEC3(1, 2, 3));
    assert_at(ray.direction, vec3_unit(VEC3(1, 1.5, 0.5)));

    viewpoint.orthographic = true;
    camera = camera_new(&viewpoint, &CONTENTS, 4, 2);
    ray = camera_ray(&camera, 3, 1);
    assert_at(ray.origin, VEC3(1, 2 - 6, 3 - 2));
    assert_at(ray.direction, VEC3(1, 0, 0));
}

static void the_matrices_take_a_ray_to_its_pixel_from_near_to_far(void **state) {
    (void)state;
    for (int orthographic = 0; orthographic < 2; orthographic++) {
        Viewpoint viewpoint = slanting(orthographic);
        viewpoint.near = 2;
        viewpoint.far = 30;
        Camera camera = camera_new(&viewpoint, &CONTENTS, 200, 100);
        Ray ray = camera_ray(&camera, 149.5, 9.5);
        assert_at(project(&camera, vec3_along(ray.origin, ray.direction, ray.near)),
                  VEC3(0.5, 0.8, -1));
        assert_at(project(&camera, vec3_along(ray.origin, ray.direction, ray.far)),
                  VEC3(0.5, 0.8, 1));
    }
}

static void looking_along_up_still_gives_a_right_handed_pose(void **state) {
    (void)state;
    for (int i = 0; i < 6; i++) {
        Viewpoint viewpoint = {.fov = 45};
        viewpoint.up.at[i / 2] = 3;
        viewpoint.position.at[i / 2] = i % 2 ? 1 : -1;
        Affine pose = camera_new(&viewpoint, &CONTENTS, 9, 9).pose;
        assert_at(pose.axes[2], viewpoint.position);
        assert_at(vec3_cross(pose.axes[0], pose.axes[1]), pose.axes[2]);
        assert_near(vec3_length(pose.axes[0]), 1, 1e-9);
    }
}

static void automatic_planes_hold_the_scene_and_ignore_small_moves(void **state) {
    (void)state;
    Viewpoint viewpoint = slanting(false);
    Camera camera = camera_new(&viewpoint, &CONTENTS, 9, 9);
    for (int i = 0; i < 8; i++) {
        assert_true(fabs(project(&camera, corner_of(&CONTENTS, i)).z) < 1);
    }
    viewpoint.position.x += 0.1;
    Camera moved = camera_new(&viewpoint, &CONTENTS, 9, 9);
    assert_true(moved.near == camera.near && moved.far == camera.far);
}

static void the_planes_stay_in_order_with_nothing_ahead(void **state) {
    (void)state;
    const Box boxes[] = {BOX_EMPTY, {VEC3(50, 50, 50), VEC3(60, 60, 60)}, CONTENTS};
    const double planes[][2] = {{0, 0}, {1000, 0}, {0, 1e-9}};
    for (int i = 0; i < 9; i++) {
        Viewpoint viewpoint = slanting(false);
        viewpoint.near = planes[i % 3][0];
        viewpoint.far = planes[i % 3][1];
        Camera camera = camera_new(&viewpoint, &boxes[i / 3], 9, 9);
        assert_true(0 < camera.near && camera.near < camera.far && isfinite(camera.far));
    }
}

static void a_fitted_box_fills_the_picture_from_the_same_direction(void **state) {
    (void)state;
    const int widths[] = {20, 100, 500};
    for (int i = 0; i < 6; i++) {
        Viewpoint viewpoint = slanting(i % 2);
        Vec3 back = vec3_unit(vec3_sub(viewpoint.position, viewpoint.target));
        int width = widths[i / 2];
        viewpoint_fit(&viewpoint, &CONTENTS, width / 100.0);
        Camera camera = camera_new(&viewpoint, &CONTENTS, width, 100);
        assert_at(camera.pose.axes[2], back);
        double furthest = 0;
        for (int corner = 0; corner < 8; corner++) {
            Vec3 seen = vec3_abs(project(&camera, corner_of(&CONTENTS, corner)));
            assert_true(seen.z < 1);
            furthest = greater(furthest, greater(seen.x, seen.y));
        }
        assert_true(0.8 < furthest && furthest < 1);
    }
}

static void fitting_to_a_point_or_nothing_keeps_the_eye_off_the_target(void **state) {
    (void)state;
    const Box boxes[] = {
        BOX_EMPTY, {VEC3(0, 0, 0), VEC3(0, 0, 0)}, {VEC3(1e18, 0, 0), VEC3(1e18, 1, 1)}};
    for (int i = 0; i < 6; i++) {
        Viewpoint viewpoint = slanting(i % 2);
        viewpoint_fit(&viewpoint, &boxes[i / 2], 1);
        double distance = vec3_length(vec3_sub(viewpoint.position, viewpoint.target));
        assert_true(distance > 0 && isfinite(distance) && viewpoint.height > 0);
    }
}

static void a_window_is_its_region_with_a_margin(void **state) {
    (void)state;
    Viewpoint viewpoint = slanting(true);
    Camera camera = camera_new(&viewpoint, &CONTENTS, 12, 6); // a pixel is 2 wide
    Window window = camera_window(&camera, (Region){1, 2, 3, 4}, 0.5);
    assert_near(window.left, -11, 1e-9);
    assert_near(window.right, -3, 1e-9);
    assert_near(window.top, 3, 1e-9);
    assert_near(window.bottom, -7, 1e-9);
}

static Camera off_centre(bool orthographic) {
    Viewpoint viewpoint = slanting(orthographic);
    viewpoint.intrinsics = orthographic ? (Intrinsics){0} : (Intrinsics){90, 60, -20.5, 31.25};
    return camera_new(&viewpoint, &CONTENTS, 200, 100);
}

static void assert_same_ray(Ray a, Ray b) {
    assert_at(a.origin, b.origin);
    assert_at(a.direction, b.direction);
    assert_true(fabs(a.near - b.near) <= 1e-9 * a.near && fabs(a.far - b.far) <= 1e-9 * a.far);
}

static void a_resized_camera_keeps_the_corners_of_its_picture(void **state) {
    (void)state;
    for (int orthographic = 0; orthographic < 2; orthographic++) {
        Camera camera = off_centre(orthographic), small = camera_resized(&camera, 66, 34);
        assert_true(small.width == 66 && small.height == 34);
        assert_same_ray(camera_ray(&small, -0.5, -0.5), camera_ray(&camera, -0.5, -0.5));
        assert_same_ray(camera_ray(&small, 65.5, 33.5), camera_ray(&camera, 199.5, 99.5));
        Camera same = camera_resized(&camera, 200, 100);
        assert_true(camera_draws_alike(&same, &camera));
    }
}

static void a_shifted_camera_samples_beside_the_centres(void **state) {
    (void)state;
    for (int orthographic = 0; orthographic < 2; orthographic++) {
        Camera camera = off_centre(orthographic), shifted = camera_shifted(&camera, 0.25, -0.375);
        Ray ray = camera_ray(&camera, 49.75, 24.125);
        assert_same_ray(camera_ray(&shifted, 49.5, 24.5), ray);
        Vec3 seen = project(&shifted, vec3_along(ray.origin, ray.direction, 5));
        assert_at(VEC3(seen.x, seen.y, 0), VEC3(-0.5, 0.5, 0));
        assert_false(camera_draws_alike(&shifted, &camera));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rays_pass_through_the_centres_of_pixels),
        cmocka_unit_test(the_matrices_take_a_ray_to_its_pixel_from_near_to_far),
        cmocka_unit_test(looking_along_up_still_gives_a_right_handed_pose),
        cmocka_unit_test(automatic_planes_hold_the_scene_and_ignore_small_moves),
        cmocka_unit_test(the_planes_stay_in_order_with_nothing_ahead),
        cmocka_unit_test(a_fitted_box_fills_the_picture_from_the_same_direction),
        cmocka_unit_test(fitting_to_a_point_or_nothing_keeps_the_eye_off_the_target),
        cmocka_unit_test(a_window_is_its_region_with_a_margin),
        cmocka_unit_test(a_resized_camera_keeps_the_corners_of_its_picture),
        cmocka_unit_test(a_shifted_camera_samples_beside_the_centres),
    };
    return cmocka_run_group_tests_name("camera", tests, NULL, NULL);
}

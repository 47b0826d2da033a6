// The occlusion test, against a ray through every pixel.

#include "unit.h"

#include "draw/depths.h"

enum { WIDTH = 150, HEIGHT = 110, BUFFERS = 12, SHAPES = 60, SLABS = 12, PINHOLES = 6 };
static const Region REGION = {13, 7, 131, 90};
#define NEAR 0.5
#define FAR 100.0

typedef struct {
    Camera camera;
    double depths[HEIGHT][WIDTH]; // along the camera's axis
} Seen;

static Vec3 random_vector(GRand *random, double low, double high) {
    Vec3 vector;
    for (int axis = 0; axis < 3; axis++) {
        vector.at[axis] = g_rand_double_range(random, low, high);
    }
    return vector;
}

// A wall, with slabs at other depths and a few holes of one pixel.
static void fill(Seen *seen, GRand *random) {
    for (int i = 0; i <= SLABS + PINHOLES; i++) {
        int left = i ? g_rand_int_range(random, 0, WIDTH) : 0;
        int top = i ? g_rand_int_range(random, 0, HEIGHT) : 0;
        int side = i == 0 ? WIDTH : i > SLABS ? 1 : g_rand_int_range(random, 1, 50);
        double depth = i == 0 ? 18 : i > SLABS ? FAR : g_rand_double_range(random, 10, 26);
        for (int y = top; y < MIN(top + side, HEIGHT); y++) {
            for (int x = left; x < MIN(left + side, WIDTH); x++) {
                seen->depths[y][x] = depth;
            }
        }
    }
}

// A reversed buffer: 1 at the near plane, and 0 at the far one.
static Depths *depths_of(const Seen *seen) {
    float *values = g_new(float, region_area(REGION)), *next = values;
    for (int y = REGION.y; y < REGION.y + REGION.height; y++) {
        for (int x = REGION.x; x < REGION.x + REGION.width; x++) {
            double depth = seen->depths[y][x];
            *next++ = (float)((FAR - depth) / (FAR - NEAR) *
                              (seen->camera.orthographic ? 1 : NEAR / depth));
        }
    }
    return depths_new(&seen->camera, REGION,
                      g_bytes_new_take(values, region_area(REGION) * sizeof(float)));
}

// How far along a line it meets the cube or the sphere that reaches 1 from the origin.
static double entry(Vec3 origin, Vec3 direction, bool is_sphere) {
    if (is_sphere) {
        double a = vec3_dot(direction, direction), b = vec3_dot(origin, direction);
        double square = b * b - a * (vec3_dot(origin, origin) - 1);
        return square < 0 ? INFINITY : (-b - sqrt(square)) / a;
    }
    double in = -INFINITY, out = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        double low = (-1 - origin.at[axis]) / direction.at[axis];
        double high = (1 - origin.at[axis]) / direction.at[axis];
        in = fmax(in, fmin(low, high));
        out = fmin(out, fmax(low, high));
    }
    return in <= out ? in : INFINITY;
}

static bool shows(const Seen *seen, const Affine *world, bool is_sphere) {
    Affine inverse;
    assert_true(affine_invert(world, &inverse));
    for (int y = REGION.y; y < REGION.y + REGION.height; y++) {
        for (int x = REGION.x; x < REGION.x + REGION.width; x++) {
            Ray ray = camera_ray(&seen->camera, x, y);
            double distance = entry(affine_point(&inverse, ray.origin),
                                    affine_direction(&inverse, ray.direction), is_sphere);
            if (distance * -camera_direction(&seen->camera, ray.direction).z <=
                seen->depths[y][x]) {
                return true;
            }
        }
    }
    return false;
}

static void all_that_shows_is_let_through_and_most_else_is_not(void **state G_GNUC_UNUSED) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree Seen *seen = g_new(Seen, 1);
    const Box cube = {VEC3(-1, -1, -1), VEC3(1, 1, 1)};
    size_t shown = 0, hidden = 0, culled = 0;
    for (int buffer = 0; buffer < BUFFERS; buffer++) {
        Viewpoint viewpoint = {vec3_scale(vec3_unit(random_vector(random, -1, 1)), 20),
                               .up = VEC3(0, 1, 0),
                               .orthographic = buffer % 3 == 0,
                               .fov = 60,
                               .height = 24,
                               .near = NEAR,
                               .far = FAR};
        if (buffer % 3 == 1) {
            double fx = HEIGHT * (buffer % 2 ? 0.5 : 1.5);
            viewpoint.intrinsics = (Intrinsics){fx, HEIGHT, WIDTH * 0.3, HEIGHT * 0.8};
        }
        seen->camera = camera_new(&viewpoint, &cube, WIDTH, HEIGHT);
        fill(seen, random);
        Depths *depths = depths_of(seen);
        for (int i = 0; i < SHAPES; i++) {
            bool is_sphere = i % 2;
            double turn[4];
            quaternion_from_euler(random_vector(random, 0, 360), turn);
            Vec3 size = random_vector(random, 0.02, i % 5 ? 1 : 5);
            Affine world = affine_compose(random_vector(random, -9, 9), turn,
                                          is_sphere ? VEC3(size.x, size.x, size.x) : size);
            Footprint footprint = is_sphere
                                      ? footprint_of_sphere(&seen->camera, world.origin, size.x)
                                      : footprint_of_box(&seen->camera, &cube, &world);
            bool passes = depths_let_through(depths, &footprint);
            bool is_shown = shows(seen, &world, is_sphere);
            assert_true(passes || !is_shown);
            shown += is_shown;
            hidden += !is_shown;
            culled += !passes;
        }
        depths_release(depths);
    }
    assert_true(shown > 100 && hidden > 100);
    assert_true(culled > hidden * 3 / 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_that_shows_is_let_through_and_most_else_is_not),
    };
    return cmocka_run_group_tests_name("depths", tests, NULL, NULL);
}

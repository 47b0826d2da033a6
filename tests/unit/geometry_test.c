// Matrices, primitives, normals and rays, against formulas and brute force.

#include "unit.h"

#include "geometry/mesh_tree.h"
#include "geometry/normals.h"
#include "geometry/primitives.h"

static void assert_vec3(Vec3 actual, Vec3 expected, double tolerance) {
    assert_near(vec3_length(vec3_sub(actual, expected)), 0, tolerance);
}

static Vec3 random_vec3(GRand *random, double reach) {
    Vec3 v;
    for (int i = 0; i < 3; i++) {
        v.at[i] = g_rand_double_range(random, -reach, reach);
    }
    return v;
}

static Affine random_affine(GRand *random) {
    double turn[4];
    quaternion_from_euler(random_vec3(random, 180), turn);
    Vec3 translation = random_vec3(random, 1);
    return affine_compose(translation, turn, random_vec3(random, 3));
}

static void euler_angles_turn_about_x_then_y_then_z(void **unused G_GNUC_UNUSED) {
    double turn[4];
    quaternion_from_euler(VEC3(90, 90, 0), turn);
    Affine m = affine_compose(VEC3(10, 0, 0), turn, VEC3(1, 2, 1));
    // Scaled to 2Y, which X takes to 2Z, which Y takes to 2X.
    assert_vec3(affine_point(&m, VEC3(0, 1, 0)), VEC3(12, 0, 0), 1e-12);
}

static void inverses_and_normals_hold_for_any_matrix(void **unused G_GNUC_UNUSED) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 1000; i++) {
        Affine m = random_affine(random), inverse;
        Vec3 point = random_vec3(random, 5), normal = vec3_unit(random_vec3(random, 1));
        assert_true(affine_invert(&m, &inverse));
        assert_vec3(affine_point(&inverse, affine_point(&m, point)), point, 1e-8);

        Vec3 moved = affine_normal(&m, normal), tangent = vec3_cross(normal, point);
        assert_near(vec3_dot(moved, affine_direction(&m, tangent)), 0, 1e-9);
        assert_true(vec3_dot(moved, affine_direction(&m, normal)) > 0);
    }
    Affine flattening = affine_scaling(VEC3(1, 0, 1));
    assert_false(affine_invert(&flattening, &(Affine){0}));
}

// The divergence theorem gives the volume only for a closed surface whose faces look outward.
static void solids_are_closed_and_face_outward(void **unused G_GNUC_UNUSED) {
    const double polygon = 24 * sin(2 * M_PI / 24) / 2;
    const struct {
        Primitive primitive;
        double volume, tolerance;
    } CASES[] = {
        {{PRIMITIVE_BOX}, 1, 1e-6},
        {{PRIMITIVE_CYLINDER, 24, .caps = true}, polygon, 1e-6},
        {{PRIMITIVE_CONE, 24, .caps = true}, polygon / 3, 1e-6},
        {{PRIMITIVE_SPHERE, 4, 2}, 4.0 / 3, 1e-6}, // an octahedron
        {{PRIMITIVE_SPHERE, 256, 128}, 4 * M_PI / 3, 2e-3},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        Mesh mesh = primitive_build(&CASES[i].primitive);
        double volume = 0;
        for (size_t t = 0; t < mesh.element_count; t++) {
            Vec3 area = mesh_twice_area(&mesh, t);
            volume += vec3_dot(vec3_add(mesh_corner(&mesh, t, 0), VEC3(3, 5, 7)), area) / 6;
            for (size_t corner = 0; corner < 3; corner++) {
                Vec3 normal = vec3_from_floats(mesh.normals + mesh_vertex(&mesh, t, corner) * 3);
                assert_near(vec3_length(normal), 1, 1e-6);
                assert_true(vec3_dot(normal, area) > 0);
            }
        }
        assert_near(volume, CASES[i].volume, CASES[i].tolerance);
        built_mesh_free(&mesh);
    }
}

static void the_size_of_a_primitive_is_known_beforehand(void **unused G_GNUC_UNUSED) {
    static const Primitive CASES[] = {
        {PRIMITIVE_SPHERE, 3, 2}, {PRIMITIVE_SPHERE, 7, 5},
        {PRIMITIVE_CYLINDER, 7},  {PRIMITIVE_CYLINDER, 7, .caps = true},
        {PRIMITIVE_CONE, 7},      {PRIMITIVE_CONE, 7, .caps = true},
        {PRIMITIVE_DISK, 7},      {PRIMITIVE_DISK, 7, .hole = 0.5F},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        Mesh size = primitive_size(&CASES[i]), mesh = primitive_build(&CASES[i]);
        assert_int_equal(size.vertex_count, mesh.vertex_count);
        assert_int_equal(size.element_count, mesh.element_count);
        built_mesh_free(&mesh);
    }
}

// The sides of a twelve-sided prism meet at 30 degrees.
static void edges_are_smoothed_only_under_the_crease_angle(void **unused G_GNUC_UNUSED) {
    Mesh mesh = primitive_build(&(Primitive){PRIMITIVE_CYLINDER, 12});
    size_t count = mesh.element_count * 3;
    for (int crease = 25; crease <= 35; crease += 10) {
        ShadedMesh shading = normals_generate(&mesh, crease);
        for (size_t i = 0; i < count; i++) {
            Vec3 at = mesh_corner(&mesh, i / 3, i % 3);
            Vec3 expected = crease > 30 ? VEC3(at.x, 0, at.z) : mesh_twice_area(&mesh, i / 3);
            assert_vec3(vec3_from_floats(shading.vertices.items[shading.corners[i]].normal),
                        vec3_unit(expected), 1e-5);
        }
        shaded_mesh_clear(&shading);
    }
    built_mesh_free(&mesh);
}

// Meets the triangle's plane, and asks on which side of each edge that point lies.
static double distance_by_planes(Ray ray, const Vec3 corners[3]) {
    Vec3 normal = vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0]));
    double distance =
        vec3_dot(vec3_sub(corners[0], ray.origin), normal) / vec3_dot(ray.direction, normal);
    Vec3 point = vec3_along(ray.origin, ray.direction, distance);
    bool inside = distance >= 0;
    for (int i = 0; i < 3; i++) {
        Vec3 edge = vec3_sub(corners[(i + 1) % 3], corners[i]);
        inside &= vec3_dot(vec3_cross(edge, vec3_sub(point, corners[i])), normal) >= 0;
    }
    return inside ? distance : INFINITY;
}

static double distance_by_brute_force(const Mesh *mesh, const Affine *placement, Ray ray) {
    double nearest = INFINITY;
    for (size_t t = 0; t < mesh->element_count; t++) {
        Vec3 corners[3];
        for (size_t i = 0; i < 3; i++) {
            corners[i] = affine_point(placement, mesh_corner(mesh, t, i));
        }
        nearest = lesser(nearest, distance_by_planes(ray, corners));
    }
    return nearest;
}

static void a_mesh_tree_finds_what_brute_force_does(void **unused G_GNUC_UNUSED) {
    enum { TRIANGLES = 500, RAYS = 600 };
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_autofree float *positions = g_new(float, TRIANGLES * 9);
    for (size_t t = 0; t < TRIANGLES; t++) {
        Vec3 center = random_vec3(random, 2);
        for (size_t i = 0; i < 9; i++) {
            positions[t * 9 + i] = (float)(center.at[i % 3] + g_rand_double(random) - 0.5);
        }
    }
    positions[40] = NAN;
    const Mesh mesh = {TOPOLOGY_TRIANGLES, TRIANGLES * 3, TRIANGLES, positions};
    Box bounds = mesh_bounds(&mesh, NULL, NULL);
    MeshTree *tree = mesh_tree_new(&mesh, &bounds);

    int hits = 0;
    for (int i = 0; i < RAYS; i++) {
        Affine placement = random_affine(random);
        Ray ray = {random_vec3(random, 6), .far = INFINITY};
        ray.direction = vec3_unit(vec3_sub(random_vec3(random, 2), ray.origin));
        double expected = distance_by_brute_force(&mesh, &placement, ray);
        MeshHit hit;
        assert_int_equal(mesh_tree_raycast(tree, &placement, ray, SIDE_BOTH, &hit),
                         isfinite(expected) != 0);
        if (isfinite(expected)) {
            assert_near(hit.at.distance, expected, 1e-7);
            hits++;
        }
    }
    assert_in_range(hits, RAYS / 4, RAYS - 10);
    mesh_tree_free(tree);
}

static void no_ray_slips_through_a_vertex_or_an_edge(void **unused G_GNUC_UNUSED) {
    Mesh mesh = primitive_build(&(Primitive){PRIMITIVE_SPHERE, 23, 11});
    Box bounds = mesh_bounds(&mesh, NULL, NULL);
    MeshTree *tree = mesh_tree_new(&mesh, &bounds);
    for (size_t i = 0; i < mesh.element_count * 6; i++) {
        Vec3 corner = mesh_corner(&mesh, i / 6, i % 3);
        Vec3 aim = i % 6 < 3 ? corner : vec3_add(corner, mesh_corner(&mesh, i / 6, (i + 1) % 3));
        const Ray outward = {VEC3(0, 0, 0), vec3_unit(aim), 0, INFINITY};
        MeshHit hit;
        assert_true(mesh_tree_raycast(tree, &AFFINE_IDENTITY, outward, SIDE_BACK, &hit));
        assert_false(mesh_tree_raycast(tree, &AFFINE_IDENTITY, outward, SIDE_FRONT, &hit));
    }
    mesh_tree_free(tree);
    built_mesh_free(&mesh);
}

int main(void) {
    const struct CMUnitTest geometry[] = {
        cmocka_unit_test(euler_angles_turn_about_x_then_y_then_z),
        cmocka_unit_test(inverses_and_normals_hold_for_any_matrix),
        cmocka_unit_test(solids_are_closed_and_face_outward),
        cmocka_unit_test(the_size_of_a_primitive_is_known_beforehand),
        cmocka_unit_test(edges_are_smoothed_only_under_the_crease_angle),
        cmocka_unit_test(a_mesh_tree_finds_what_brute_force_does),
        cmocka_unit_test(no_ray_slips_through_a_vertex_or_an_edge),
    };
    return cmocka_run_group_tests(geometry, NULL, NULL);
}

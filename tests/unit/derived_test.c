// Parts, styles, face colours, measures and searches, against counts and formulas.

#include "unit.h"

#include "mesh_bench.h"

// From 0 to 2 along each axis. Its faces look along -X, +X, -Y, +Y, -Z and +Z.
static GeometrySource cube_source(MeshBench *bench) {
    return (GeometrySource){TOPOLOGY_TRIANGLES,
                            {bench_numbers(bench, 0, 0, 0, 2, 0, 0, 0, 2, 0, 2, 2, 0, 0, 0, 2, 2, 0,
                                           2, 0, 2, 2, 2, 2, 2),
                             bench_integers(bench, 0, 4, 6, 2, 1, 3, 7, 5, 0, 1, 5, 4, 2, 6, 7, 3,
                                            0, 2, 3, 1, 4, 5, 7, 6),
                             [ARRAY_FACE_SIZES] = bench_integers(bench, 4, 4, 4, 4, 4, 4)},
                            .crease_degrees = 100};
}

static Geometry *mesh_of(MeshBench *bench, GeometrySource source) {
    return bench_hold(bench, geometry_from_arrays(bench->resources, &source));
}

static Geometry *primitive_of(MeshBench *bench, Primitive primitive) {
    return bench_hold(bench, geometry_from_primitive(bench->resources, &primitive));
}

static Geometry *part_of(MeshBench *bench, Geometry *whole, const Array *groups, uint32_t group) {
    return bench_hold(bench, geometry_part(bench->resources, whole, groups, group));
}

static void assert_styles(MeshBench *bench, Geometry *source, size_t edges, size_t points) {
    Geometry *lines = bench_restyled(bench, source, TOPOLOGY_LINES);
    assert_int_equal(lines->elements, edges);
    assert_ptr_equal(lines->whole, source->whole);
    assert_ptr_equal(lines->mesh.uvs, source->mesh.uvs);
    assert_null(lines->mesh.normals);
    assert_ptr_equal(bench_restyled(bench, source, TOPOLOGY_LINES), lines);
    assert_int_equal(bench_restyled(bench, source, TOPOLOGY_POINTS)->elements, points);
    Geometry *ends = bench_restyled(bench, lines, TOPOLOGY_POINTS);
    PackedMesh *packed = geometry_take_packed(ends);
    assert_int_equal(packed->vertex_count, points);
    packed_mesh_free(packed);
    assert_near(geometry_measures(lines).area + geometry_measures(lines).volume, 0, 0);
    assert_null(bench_restyled(bench, ends, TOPOLOGY_LINES));
}

static void primitives_have_the_edges_and_measures_of_their_polyhedra(void **bench) {
    const double hexagon = 3 * sqrt(3) / 2;
    const struct {
        Primitive primitive;
        size_t edges, points;
        Measures measures;
    } CASES[] = {
        {{PRIMITIVE_BOX}, 12, 8, {6, 1}},
        {{PRIMITIVE_PLANE}, 4, 4, {1, 0}},
        {{PRIMITIVE_DISK, 6}, 6, 6, {hexagon, 0}},
        {{PRIMITIVE_DISK, 6, .hole = 0.5F}, 12, 12, {hexagon * 0.75, 0}},
        {{PRIMITIVE_CYLINDER, 6}, 18, 12, {6, 0}},
        {{PRIMITIVE_CYLINDER, 6, .caps = true}, 18, 12, {6 + 2 * hexagon, hexagon}},
        {{PRIMITIVE_CONE, 6, .caps = true}, 12, 7, {3 * sqrt(1.75) + hexagon, hexagon / 3}},
        {{PRIMITIVE_SPHERE, 4, 2}, 12, 6, {4 * sqrt(3), 4.0 / 3}},
        {{PRIMITIVE_SPHERE, 255, 128}, 255 * (128 + 127), 255 * 127 + 2, {4 * M_PI, 4 * M_PI / 3}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        Geometry *geometry = primitive_of(*bench, CASES[i].primitive);
        assert_ptr_equal(geometry->whole, geometry);
        assert_styles(*bench, geometry, CASES[i].edges, CASES[i].points);
        double tolerance = CASES[i].primitive.slices > 6 ? 3e-3 : 1e-6;
        assert_near(geometry_measures(geometry).area, CASES[i].measures.area, tolerance);
        assert_near(geometry_measures(geometry).volume, CASES[i].measures.volume, tolerance);
    }
}

static void a_disk_faces_forward_with_an_upright_texture(void **bench) {
    for (int holes = 0; holes < 2; holes++) {
        const Mesh *mesh =
            &primitive_of(*bench, (Primitive){PRIMITIVE_DISK, 7, .hole = holes * 0.3F})->mesh;
        assert_int_equal(euler_characteristic(mesh), 1 - holes);
        for (size_t t = 0; t < mesh->element_count; t++) {
            assert_true(mesh_twice_area(mesh, t).z > 0);
        }
        for (size_t i = 0; i < mesh->vertex_count; i++) {
            assert_near(mesh->uvs[i * 2] * 2 - 1, mesh->positions[i * 3], 1e-6);
            assert_near(1 - mesh->uvs[i * 2 + 1] * 2, mesh->positions[i * 3 + 1], 1e-6);
        }
    }
}

static void only_the_diagonals_of_polygons_are_hidden(void **bench) {
    GeometrySource source = cube_source(*bench);
    Geometry *cube = mesh_of(*bench, source);
    assert_styles(*bench, cube, 12, 8);
    assert_near(geometry_measures(cube).volume, 8, 1e-12);
    Affine stretch = affine_scaling(VEC3(1, -2, 3));
    assert_near(mesh_area(&cube->mesh, &stretch), 2 * (2 * 4 + 4 * 6 + 6 * 2), 1e-12);

    source.arrays[ARRAY_INDICES] = bench_array(*bench, NUMBER_U32, cube->mesh.indices, 36);
    source.arrays[ARRAY_FACE_SIZES] = NULL;
    assert_styles(*bench, mesh_of(*bench, source), 18, 8);
}

static void a_surface_with_a_gap_or_a_flipped_face_has_no_volume(void **bench) {
    const Mesh *ball = &primitive_of(*bench, (Primitive){PRIMITIVE_SPHERE, 8, 4})->mesh;
    for (size_t t = 0; t < ball->element_count; t++) {
        g_autofree uint32_t *indices =
            g_memdup2(ball->indices, ball->element_count * 3 * sizeof *indices);
        Mesh broken = *ball;
        broken.indices = indices;
        indices[t * 3] = ball->indices[t * 3 + 1];
        assert_near(mesh_volume(&broken), 0, 0);
        indices[t * 3 + 1] = ball->indices[t * 3];
        assert_near(mesh_volume(&broken), 0, 0);
    }
}

static void parts_keep_their_faces_and_are_smooth_across_borders(void **bench) {
    Geometry *cube = mesh_of(*bench, cube_source(*bench));
    const Array *groups = bench_integers(*bench, 7, 2, 7, 7, 7, 2);
    assert_null(part_of(*bench, cube, groups, 3));
    assert_null(part_of(*bench, cube, groups, UINT32_MAX));
    assert_int_equal(part_of(*bench, cube, groups, 7)->elements, 8);
    Geometry *part = part_of(*bench, cube, groups, 2);
    assert_ptr_equal(part_of(*bench, cube, groups, 2), part);
    assert_int_equal(mesh_face(&part->mesh, 1), 1);
    assert_int_equal(mesh_face(&part->mesh, 2), 5);
    assert_near(geometry_measures(part).volume, 0, 0);
    assert_styles(*bench, part, 7, 6);

    const Array *each = bench_integers(*bench, 0, 1, 2, 3, 4, 5);
    assert_near(part_of(*bench, cube, each, 2)->bounds.max.y, 0, 0);
    Geometry *front = part_of(*bench, part, each, 5);
    assert_ptr_equal(front->whole, cube);
    PackedMesh *packed = geometry_take_packed(front);
    assert_int_equal(packed->vertex_count, 4);
    for (size_t i = 0; i < 12; i++) {
        const float *position = (const float *)packed->vertices + i / 3 * 6;
        assert_near(position[2], 2, 0);
        assert_near(position[3 + i % 3], (position[i % 3] - 1) / sqrt(3), 1e-6);
    }
    packed_mesh_free(packed);
}

static void face_colours_split_vertices_but_not_normals(void **bench) {
    GeometrySource source = cube_source(*bench);
    source.arrays[ARRAY_FACE_COLORS] =
        bench_numbers(*bench, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 1, 0, 0);
    Geometry *cube = mesh_of(*bench, source);
    VertexFormat format = vertex_format_of(&cube->mesh);
    assert_int_equal(format, VERTEX_NORMAL | VERTEX_COLOR);
    PackedMesh *packed = geometry_take_packed(cube);
    assert_int_equal(packed->vertex_count, 8 + 4);
    for (size_t i = 0; i < packed->index_count; i++) {
        const uint8_t *vertex = packed->vertices + packed->indices[i] * vertex_size(format);
        assert_memory_equal(vertex + vertex_offset(format, VERTEX_COLOR),
                            i < 30 ? "\0\0\xFF" : "\xFF\0\0", 3);
        assert_near(fabsf(((const float *)vertex)[3]), 1 / sqrt(3), 1e-6);
    }
    packed_mesh_free(packed);
}

// In sRGB, half the light is 188 and a quarter is 137.
static void two_kinds_of_colour_multiply_as_light(void **bench) {
    const GeometrySource source = {
        TOPOLOGY_TRIANGLES,
        {bench_numbers(*bench, 0, 0, 0, 1, 0, 0, 0, 1, 0),
         [ARRAY_COLORS] = bench_integers(*bench, 188, 255, 10, 0, 0, 0, 0, 0, 0),
         [ARRAY_FACE_COLORS] = bench_integers(*bench, 188, 77, 255)}};
    Geometry *points = bench_restyled(*bench, mesh_of(*bench, source), TOPOLOGY_POINTS);
    PackedMesh *packed = geometry_take_packed(points);
    const uint8_t *color = packed->vertices + vertex_offset(VERTEX_COLOR, VERTEX_COLOR);
    assert_near(color[0], 137, 1);
    assert_int_equal(color[1], 77);
    assert_int_equal(color[2], 10);
    packed_mesh_free(packed);
}

typedef struct {
    const Mesh *mesh;
    size_t visited, found, most;
} Search;

static bool reaches_past_the_wall(void *data G_GNUC_UNUSED, const Box *placed) {
    return placed->max.x > 1.5;
}

static bool count_past_the_wall(void *data, size_t element) {
    Search *search = data;
    double x = greater(mesh_corner(search->mesh, element, 0).x,
                       mesh_corner(search->mesh, element, search->mesh->topology - 1).x);
    search->found += x * 2 > 1.5;
    return ++search->visited < search->most;
}

static void a_search_finds_the_lines_and_points_that_brute_force_does(void **bench) {
    Geometry *sphere = primitive_of(*bench, (Primitive){PRIMITIVE_SPHERE, 40, 20});
    Affine placement = affine_scaling(VEC3(2, 1, 1));
    for (Topology topology = TOPOLOGY_POINTS; topology <= TOPOLOGY_LINES; topology++) {
        Geometry *style = bench_restyled(*bench, sphere, topology);
        Search all = {&style->mesh, .most = SIZE_MAX}, some = all, few = {all.mesh, .most = 3};
        for (size_t element = 0; element < style->elements; element++) {
            count_past_the_wall(&all, element);
        }
        const MeshTree *tree = geometry_tree(style);
        mesh_tree_search(tree, &placement, reaches_past_the_wall, count_past_the_wall, &some);
        mesh_tree_search(tree, &placement, reaches_past_the_wall, count_past_the_wall, &few);
        assert_int_equal(some.found, all.found);
        assert_in_range(some.visited, 4, all.visited / 4);
        assert_int_equal(few.visited, 3);
    }
}

static void a_mesh_with_nothing_to_draw_has_no_parts_or_styles(void **bench) {
    const GeometrySource source = {TOPOLOGY_TRIANGLES,
                                   {bench_numbers(*bench, NAN, 0, 0, 1, 0, 0, 0, 1, 0)}};
    Geometry *nothing = mesh_of(*bench, source);
    assert_null(part_of(*bench, nothing, bench_integers(*bench, 0), 0));
    assert_null(bench_restyled(*bench, nothing, TOPOLOGY_LINES));
    assert_null(bench_restyled(*bench, nothing, TOPOLOGY_POINTS));
    assert_near(geometry_measures(nothing).volume, 0, 0);
    const Ray ray = {.direction = VEC3(0, 0, 1), .far = INFINITY};
    assert_false(
        mesh_tree_raycast(geometry_tree(nothing), &AFFINE_IDENTITY, ray, SIDE_BOTH, &(MeshHit){0}));
}

static void wait_at(void *gate) {
    g_mutex_lock(gate);
    g_mutex_unlock(gate);
}

static void a_mesh_that_waits_for_its_detail_goes_with_its_last_user(void **bench) {
    Resources *resources = ((MeshBench *)*bench)->resources;
    size_t before = resources_bytes(resources);
    static GMutex gate;
    g_mutex_lock(&gate);
    Pool *pool = pool_new();
    for (size_t i = 0; i < pool_width(pool); i++) {
        pool_submit(pool, LANE_DETAIL, wait_at, &gate);
    }
    Geometry *ball = geometry_from_primitive(resources, &(Primitive){PRIMITIVE_SPHERE, 48, 24});
    geometry_order_detail(ball, pool);
    resource_release(ball);
    size_t after = resources_bytes(resources);
    g_mutex_unlock(&gate);
    pool_free(pool);
    assert_int_equal(after, before);
}

int main(void) {
    const struct CMUnitTest derived[] = {
        mesh_bench_test(primitives_have_the_edges_and_measures_of_their_polyhedra),
        mesh_bench_test(a_disk_faces_forward_with_an_upright_texture),
        mesh_bench_test(only_the_diagonals_of_polygons_are_hidden),
        mesh_bench_test(a_surface_with_a_gap_or_a_flipped_face_has_no_volume),
        mesh_bench_test(parts_keep_their_faces_and_are_smooth_across_borders),
        mesh_bench_test(face_colours_split_vertices_but_not_normals),
        mesh_bench_test(two_kinds_of_colour_multiply_as_light),
        mesh_bench_test(a_search_finds_the_lines_and_points_that_brute_force_does),
        mesh_bench_test(a_mesh_with_nothing_to_draw_has_no_parts_or_styles),
        mesh_bench_test(a_mesh_that_waits_for_its_detail_goes_with_its_last_user),
    };
    return cmocka_run_group_tests(derived, NULL, NULL);
}

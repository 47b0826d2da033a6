// Culling and the order of drawing, on snapshots that are put together by hand.

#include "unit.h"

#include "draw/coverage.h"
#include "draw/passes.h"
#include "draw/slices.h"
#include "flat/bounds_tree.h"

enum { MOST_ITEMS = 2000, SIDE = 100, BOX_TRIANGLES = 12 };
static const Region WHOLE = {0, 0, SIDE, SIDE};

// It holds a reference to each item, so the tree never frees one.
typedef struct {
    Snapshot snapshot;
    Geometry meshes[2], points;
    Material materials[2];
    Item items[MOST_ITEMS];
    Path paths[MOST_ITEMS];
    size_t count;
    Viewpoint viewpoint;
    DrawList list;
} Stage;

static int set_up(void **state) {
    Stage *stage = *state = g_new0(Stage, 1);
    for (int i = 0; i < 2; i++) {
        stage->meshes[i].mesh.topology = TOPOLOGY_TRIANGLES;
        stage->meshes[i].elements = BOX_TRIANGLES;
        stage->meshes[i].order = (uint64_t)i << 60;
        stage->materials[i].order = i;
    }
    stage->points.mesh.topology = TOPOLOGY_POINTS;
    stage->viewpoint = (Viewpoint){.target = VEC3(0, 0, -1), VEC3(0, 1, 0), .fov = 90};
    return 0;
}

static int tear_down(void **state) {
    Stage *stage = *state;
    draw_list_clear(&stage->list);
    volume_release(stage->snapshot.root);
    g_free(stage);
    return 0;
}

// A cube, whose red is its number among the stage's.
static Item *add(Stage *stage, Vec3 center, double side) {
    size_t number = stage->count++;
    Vec3 half = VEC3(side / 2, side / 2, side / 2);
    stage->paths[number].hash = (number + 1) * UINT64_C(0x9E3779B97F4A7C15);
    stage->items[number] = (Item){
        .volume = {1,
                   true,
                   .traits = TRAIT_FACES,
                   {vec3_sub(center, half), vec3_add(center, half)}},
        .world = {{VEC3(side, 0, 0), VEC3(0, side, 0), VEC3(0, 0, side)}, center},
        .geometry = &stage->meshes[0],
        .material = &stage->materials[0],
        .path = &stage->paths[number],
        .color = {(float)number},
    };
    bounds_tree_insert(&stage->snapshot.root, &stage->items[number]);
    return &stage->items[number];
}

static const DrawList *draw(Stage *stage, Region region) {
    Box bounds = snapshot_bounds(&stage->snapshot);
    Camera camera = camera_new(&stage->viewpoint, &bounds, SIDE, SIDE);
    draw_list_clear(&stage->list);
    Passes passes = {&stage->snapshot, &camera, WHOLE, region, {WITH_COLOR}};
    stage->list = passes_next(&passes, NULL);
    return &stage->list;
}

static size_t number_at(const DrawList *list, size_t place) {
    return (size_t)list->instances.items[place].color[0];
}

static void assert_order(const DrawList *list, const char *numbers) {
    char drawn[16] = "";
    for (size_t i = 0; i < MIN(list->instances.count, sizeof drawn - 1); i++) {
        drawn[i] = (char)('0' + number_at(list, i));
    }
    assert_string_equal(drawn, numbers);
}

static Vec3 random_point(GRand *random, double reach) {
    Vec3 point;
    for (int axis = 0; axis < 3; axis++) {
        point.at[axis] = g_rand_double_range(random, -reach, reach);
    }
    return point;
}

static void assert_culls_as_rays_do(Stage *stage, Region region) {
    const DrawList *list = draw(stage, region);
    bool kept[MOST_ITEMS] = {0};
    for (size_t i = 0; i < list->instances.count; i++) {
        kept[number_at(list, i)] = true;
    }
    size_t hit = 0;
    for (size_t i = 0; i < stage->count; i++) {
        bool shows = false;
        for (int pixel = 0; pixel < region.width * region.height && !shows; pixel++) {
            int x = region.x + pixel % region.width, y = region.y + pixel / region.width;
            Ray ray = camera_ray(&list->camera, x, y);
            shows = ray_hits_box(&ray, &stage->items[i].volume.bounds, &(double){0});
        }
        assert_true(kept[i] || !shows);
        hit += shows;
    }
    assert_in_range(list->instances.count, MAX(hit, 1), 2 * hit + 10);
}

static void culling_keeps_all_that_a_pixel_sees_and_little_else(void **state) {
    Stage *stage = *state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    while (stage->count < MOST_ITEMS) {
        add(stage, random_point(random, 50), g_rand_double_range(random, 2, 5));
    }
    for (int round = 0; round < 8; round++) {
        stage->viewpoint = (Viewpoint){.up = VEC3(0, 1, 0), round % 2, .fov = 90, .height = 90};
        stage->viewpoint.position = random_point(random, 40);
        assert_culls_as_rays_do(stage, (Region){25 + round * 3, 50 - round * 4, 24, 16});
    }
}

static void near_and_far_cull(void **state) {
    Stage *stage = *state;
    for (int i = 0; i < 5; i++) {
        add(stage, VEC3(0, 0, -10.0 * i), 2);
    }
    stage->viewpoint.near = 10.5;
    stage->viewpoint.far = 29.5;
    assert_order(draw(stage, WHOLE), "123");
}

static void a_point_outside_is_kept_if_its_square_reaches_in(void **state) {
    Stage *stage = *state;
    stage->materials[0].appearance.point_size = 40;
    // At a depth of 50, a unit is a pixel and the picture ends at 50.
    add(stage, VEC3(69, 0, -50), 0)->geometry = &stage->points;
    add(stage, VEC3(75, 0, -50), 0)->geometry = &stage->points;
    add(stage, VEC3(69, 1, -50), 0);
    assert_order(draw(stage, WHOLE), "0");
}

static void instances_share_a_command_and_materials_a_batch(void **state) {
    Stage *stage = *state;
    for (int i = 0; i < 40; i++) {
        Item *item = add(stage, VEC3(i, 0, -50), 1);
        item->geometry = &stage->meshes[i % 2];
        item->material = &stage->materials[i / 2 % 2];
    }
    const DrawList *list = draw(stage, WHOLE);
    assert_int_equal(list->triangles, 40 * BOX_TRIANGLES);
    assert_int_equal(list->batches.count, 2);
    assert_int_equal(list->commands.count, 4);
    for (size_t i = 0; i < 40; i++) {
        const Item *item = &stage->items[number_at(list, i)];
        assert_int_equal(list->commands.items[i / 10].first_instance, i / 10 * 10);
        assert_ptr_equal(item->geometry, list->commands.items[i / 10].geometry);
        assert_ptr_equal(item->material, list->batches.items[i / 20].state.material);
    }
}

static void opaque_goes_front_to_back_then_masked_then_blended_back_to_front(void **state) {
    Stage *stage = *state;
    add(stage, VEC3(0, 0, -5), 1)->alpha_mode = ALPHA_BLEND;
    add(stage, VEC3(0, 0, -40), 1);
    add(stage, VEC3(0, 0, -2), 1)->alpha_mode = ALPHA_MASK;
    add(stage, VEC3(0, 0, -60), 1)->alpha_mode = ALPHA_BLEND;
    add(stage, VEC3(0, 0, -10), 1);
    Item *shell = add(stage, VEC3(0, 0, -30), 1);
    shell->alpha_mode = ALPHA_BLEND;
    shell->cull = CULL_NONE;
    const DrawList *list = draw(stage, WHOLE);
    assert_order(list, "4123550");
    assert_true(list->instances.items[4].side < 0 && list->instances.items[5].side > 0);
}

static void the_order_has_no_history_and_is_the_same_in_any_region(void **state) {
    Stage *stage = *state;
    for (int i = 0; i < 200; i++) {
        add(stage, VEC3(i % 5, 0, -50), 60)->alpha_mode = i % 2 ? ALPHA_BLEND : ALPHA_OPAQUE;
    }
    size_t first[200];
    const DrawList *list = draw(stage, WHOLE);
    for (size_t i = 0; i < 200; i++) {
        first[i] = number_at(list, i);
    }
    for (size_t i = 200; i-- > 0;) {
        bounds_tree_remove(&stage->snapshot.root, &stage->items[i]);
        bounds_tree_insert(&stage->snapshot.root, &stage->items[i]);
    }
    list = draw(stage, (Region){50, 40, 10, 10});
    assert_int_equal(list->instances.count, 200);
    for (size_t i = 0; i < 200; i++) {
        assert_int_equal(number_at(list, i), first[i]);
    }
}

static void instances_count_from_the_eye_before_they_become_floats(void **state) {
    Stage *stage = *state;
    add(stage, VEC3(1e12 + 0.125, 0, -2), 1);
    stage->viewpoint.position.x = stage->viewpoint.target.x = 1e12;
    const Instance *instance = draw(stage, WHOLE)->instances.items;
    assert_true(instance->rows[0][3] == 0.125F && instance->rows[2][3] == -2);
}

static Region coverage(Stage *stage) {
    Box bounds = snapshot_bounds(&stage->snapshot);
    Camera camera = camera_new(&stage->viewpoint, &bounds, 1000, 1000);
    return coverage_region(stage->snapshot.root, &camera);
}

// Its corners are seen from x = 4/11 to 6/9 and y = -1/9 to 1/9: pixels 681 to 834, and 444 to
// 556.
static void coverage_hugs_what_is_seen(void **state) {
    add(*state, VEC3(5, 0, -10), 2);
    Region region = coverage(*state);
    assert_in_range(region.x, 679, 681);
    assert_in_range(region.x + region.width, 834, 834 + 66);
    assert_in_range(region.y, 442, 444);
    assert_in_range(region.y + region.height, 556, 556 + 66);

    add(*state, VEC3(0, -2, 0), 2);
    assert_int_equal(coverage(*state).width * coverage(*state).height, 1000 * 1000);
}

// Each is its material, its item and its number in the mesh.
typedef LIST(uint32_t) Triangles;

static void add_triangles(Triangles *triangles, const DrawList *list) {
    LIST_EACH (batch, &list->batches) {
        for (size_t i = 0; i < batch->command_count; i++) {
            const DrawCommand *command = &list->commands.items[batch->first_command + i];
            uint32_t each = command->piece.index_count / 3;
            for (uint32_t k = 0; k < command->instance_count * each; k++) {
                size_t item = number_at(list, command->first_instance + k / each);
                list_push(triangles, (uint32_t)(batch->state.material->order << 24 | item << 8 |
                                                (command->piece.first_index / 3 + k % each)));
            }
        }
    }
}

static void slices_of_any_size_draw_the_list_in_its_order(void **state) {
    Stage *stage = *state;
    for (int i = 0; i < 40; i++) {
        Item *item = add(stage, VEC3(i % 7 - 3, 0, -5 - i), 1);
        item->geometry = &stage->meshes[i % 3 == 0];
        item->material = &stage->materials[i % 2];
    }
    const DrawList *list = draw(stage, WHOLE);
    Triangles whole = {0};
    add_triangles(&whole, list);
    assert_int_equal(whole.count, 40 * BOX_TRIANGLES);
    for (int work = 1; work < 3000; work *= 3) {
        Triangles sliced = {0};
        for (Bookmark bookmark = {0}; !slices_are_done(list, &bookmark);) {
            size_t before = sliced.count;
            DrawList slice = slice_next(list, &bookmark, work, 0);
            add_triangles(&sliced, &slice);
            slice_clear(&slice);
            assert_in_range(sliced.count - before, 1, work + 1);
        }
        assert_int_equal(sliced.count, whole.count);
        assert_memory_equal(sliced.items, whole.items, whole.count * sizeof(uint32_t));
        list_free(&sliced);
    }
    list_free(&whole);
}

int main(void) {
#define TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        TEST(culling_keeps_all_that_a_pixel_sees_and_little_else),
        TEST(near_and_far_cull),
        TEST(a_point_outside_is_kept_if_its_square_reaches_in),
        TEST(instances_share_a_command_and_materials_a_batch),
        TEST(opaque_goes_front_to_back_then_masked_then_blended_back_to_front),
        TEST(the_order_has_no_history_and_is_the_same_in_any_region),
        TEST(instances_count_from_the_eye_before_they_become_floats),
        TEST(coverage_hugs_what_is_seen),
        TEST(slices_of_any_size_draw_the_list_in_its_order),
    };
    return cmocka_run_group_tests_name("draw", tests, NULL, NULL);
}

// Sets of rectangles, against a grid of marked pixels.

#include "unit.h"

#include "draw/region.h"

enum { SIDE = 256 };

static int times_covered(const Regions *regions, int x, int y) {
    int count = 0;
    for (size_t i = 0; i < regions->count; i++) {
        const Region *r = &regions->items[i];
        count += x >= r->x && x < r->x + r->width && y >= r->y && y < r->y + r->height;
    }
    return count;
}

static Region random_region(GRand *random) {
    int longest = g_rand_int_range(random, 0, 8) == 0 ? SIDE / 2 : 12;
    int width = g_rand_int_range(random, 0, longest), height = g_rand_int_range(random, 0, longest);
    return (Region){g_rand_int_range(random, 0, SIDE - width),
                    g_rand_int_range(random, 0, SIDE - height), width, height};
}

static void every_added_pixel_is_covered_once(void **unused G_GNUC_UNUSED) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 60; round++) {
        g_autofree bool *marked = g_malloc0((size_t)SIDE * SIDE);
        Regions regions = {0};
        for (int i = 0; i <= round % 12; i++) {
            Region added = random_region(random);
            regions_add(&regions, added);
            for (int at = 0; at < added.width * added.height; at++) {
                marked[(added.y + at / added.width) * SIDE + added.x + at % added.width] = true;
            }
        }
        size_t area = 0;
        for (int at = 0; at < SIDE * SIDE; at++) {
            int count = times_covered(&regions, at % SIDE, at / SIDE);
            assert_true(count >= marked[at] && count <= 1);
            area += (size_t)count;
        }
        assert_int_equal(regions_area(&regions), area);
        for (size_t i = 0; i < regions.count; i++) {
            assert_true(region_area(regions.items[i]) > 0);
        }
    }
}

static void distant_ones_stay_apart_until_there_are_too_many(void **unused G_GNUC_UNUSED) {
    Regions regions = {0};
    for (int i = 0; i < MOST_REGIONS; i++) {
        regions_add(&regions, (Region){1000 * i, 0, 100, 100});
    }
    assert_int_equal(regions_area(&regions), MOST_REGIONS * 100 * 100);

    // It is 200 from the first, and further from every other.
    regions_add(&regions, (Region){0, 300, 100, 100});
    assert_int_equal(regions.count, MOST_REGIONS);
    assert_int_equal(regions_area(&regions), (MOST_REGIONS - 1) * 100 * 100 + 100 * 400);
}

static void neighbours_are_joined(void **unused G_GNUC_UNUSED) {
    Regions regions = {0};
    regions_add_all(&regions, &(Regions){3, {{0, 0, 16, 16}, {32, 0, 16, 16}, {0, 16, 48, 16}}});
    assert_int_equal(regions.count, 1);
    assert_memory_equal(regions.items, (&(Region){0, 0, 48, 32}), sizeof(Region));
}

int main(void) {
    const struct CMUnitTest region[] = {
        cmocka_unit_test(every_added_pixel_is_covered_once),
        cmocka_unit_test(distant_ones_stay_apart_until_there_are_too_many),
        cmocka_unit_test(neighbours_are_joined),
    };
    return cmocka_run_group_tests(region, NULL, NULL);
}

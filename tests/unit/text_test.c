// Outlines and text, against the topology of letters and the volumes of prisms.

#include "unit.h"

#include <string.h>

#include "base/embedded.h"
#include "geometry/edges.h"
#include "geometry/extrude.h"
#include "mesh_bench.h"
#include "resource/demand.h"

#define CFF_FONT "/usr/share/fonts/opentype/cantarell/Cantarell-Regular.otf"

static Geometry *set_text(MeshBench *bench, Font *font, const char *text, TextAlign align,
                          bool extruded) {
    return bench_hold(bench, geometry_from_text(bench->resources, font, text, align,
                                                extruded ? TEXT_EXTRUDED : TEXT_FLAT));
}

static Geometry *flat(MeshBench *bench, const char *text) {
    return set_text(bench, NULL, text, TEXT_LEFT, false);
}

static Font *font_of(MeshBench *bench, Asset *file, Error *error) {
    return bench_hold(bench, font_get(bench->resources, file, error));
}

// A prism of depth 1 that is closed and faces outward has its base's area as its signed volume.
static void assert_prism(const Mesh *solid, double area, double tolerance) {
    assert_true(edges_are_closed(solid));
    double volume = 0;
    for (size_t t = 0; t < solid->element_count; t++) {
        Vec3 facing = mesh_twice_area(solid, t);
        volume += vec3_dot(mesh_corner(solid, t, 0), facing) / 6;
        for (size_t i = 0; i < 3; i++) {
            Vec3 normal = vec3_from_floats(solid->normals + mesh_vertex(solid, t, i) * 3);
            assert_near(vec3_length(normal), 1, 1e-6);
            assert_true(vec3_dot(normal, facing) > -1e-6);
        }
    }
    assert_near(volume, area, tolerance);
}

static Mesh extrude(Outline *outline) {
    outline_close(outline);
    g_auto(Region) region = {0};
    assert_true(region_fill(&region, outline));
    return extrude_solid(&region);
}

// A negative `width` runs clockwise.
static void draw_rectangle(Outline *outline, double x, double y, double width, double height) {
    outline_move(outline, VEC3(x, y, 0));
    outline_draw(outline, &VEC3(x + width, y, 0), 1);
    outline_draw(outline, &VEC3(x + width, y + height, 0), 1);
    outline_draw(outline, &VEC3(x, y + height, 0), 1);
}

static void overlapping_contours_join_and_reversed_ones_cut(void **unused G_GNUC_UNUSED) {
    for (int way = -1; way <= 1; way += 2) {
        g_auto(Outline) outline = {.tolerance = 1e-3};
        draw_rectangle(&outline, 0, 0, way * 4, 4);
        draw_rectangle(&outline, way * 3, 3, way * 2, 2);
        draw_rectangle(&outline, way * 2, 1, -way, 1);
        Mesh solid = extrude(&outline);
        assert_prism(&solid, 16 + 3 - 1, 1e-9);
        assert_near(mesh_area(&solid, NULL), 2 * 18 + 20 + 4, 1e-9);
        assert_int_equal(euler_characteristic(&solid), 0);
        built_mesh_free(&solid);
    }
}

// The parabola y = 1 - x², closed by the X axis, first as a quadratic and then as a cubic.
static void walls_are_smooth_along_curves_and_sharp_at_corners(void **unused G_GNUC_UNUSED) {
    const Vec3 CURVES[2][3] = {
        {VEC3(0, 2, 0), VEC3(1, 0, 0)},
        {VEC3(-1.0 / 3, 4.0 / 3, 0), VEC3(1.0 / 3, 4.0 / 3, 0), VEC3(1, 0, 0)}};
    for (size_t i = 0; i < 2; i++) {
        g_auto(Outline) outline = {.tolerance = 1e-3};
        outline_move(&outline, VEC3(-1, 0, 0));
        outline_draw(&outline, CURVES[i], 2 + i);
        Mesh solid = extrude(&outline);
        assert_prism(&solid, 4.0 / 3, 2e-3);
        int downward = 0;
        for (size_t v = 0; v < solid.vertex_count; v++) {
            Vec3 at = vec3_from_floats(solid.positions + v * 3);
            Vec3 normal = vec3_from_floats(solid.normals + v * 3);
            downward += normal.y == -1;
            if (normal.z == 0 && at.y > 0) {
                assert_near(normal.x, vec3_unit(VEC3(2 * at.x, 1, 0)).x, 1e-4);
            }
        }
        assert_int_equal(downward, 4);
        built_mesh_free(&solid);
    }
}

static void a_tangle_is_refused(void **unused G_GNUC_UNUSED) {
    g_auto(Outline) outline = {.tolerance = 1e-3};
    for (int i = 0; i < 100; i++) {
        draw_rectangle(&outline, i * 2, -1, 1, 300);
        draw_rectangle(&outline, -1, i * 2, 300, 1);
    }
    outline_close(&outline);
    g_auto(Region) region = {0};
    assert_false(region_fill(&region, &outline));
}

// Aligned otherwise, since nothing is foreseen for a mesh that is there.
static size_t triangles_foreseen(MeshBench *bench, Font *font, const char *text, TextBody body) {
    Demand demand = demand_of_text(bench->resources, font, text, TEXT_RIGHT, body);
    resource_release(demand.basis);
    return demand.triangles;
}

static void assert_letters(MeshBench *bench, Font *font) {
    // Pieces less holes.
    static const struct {
        const char *text;
        int euler;
    } CASES[] = {{"L", 1},  {"O", 0}, {"B", -1}, {"8", -1}, {"i", 2},  {"%", 1}, {"Ç", 1},
                 {"Ø", -1}, {"Ω", 1}, {"θ", -1}, {"Ж", 1},  {"Ф", -1}, {"й", 2}};
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        const char *text = CASES[i].text;
        Geometry *sheet = set_text(bench, font, text, TEXT_LEFT, false);
        Geometry *solid = set_text(bench, font, text, TEXT_LEFT, true);
        assert_int_equal(euler_characteristic(&sheet->mesh), CASES[i].euler);
        assert_int_equal(euler_characteristic(&solid->mesh), CASES[i].euler * 2);
        assert_prism(&solid->mesh, geometry_measures(sheet).area, 1e-6);
        assert_int_equal(triangles_foreseen(bench, font, text, TEXT_EXTRUDED), solid->elements);
        assert_int_equal(triangles_foreseen(bench, font, text, TEXT_FLAT), sheet->elements);
        // Closed outlines have as many edges as points, and a prism has each twice.
        size_t corners = bench_restyled(bench, sheet, TOPOLOGY_POINTS)->elements;
        assert_int_equal(bench_restyled(bench, sheet, TOPOLOGY_LINES)->elements, corners);
        assert_int_equal(bench_restyled(bench, solid, TOPOLOGY_POINTS)->elements, corners * 2);
    }
    Geometry *ell = set_text(bench, font, "L", TEXT_LEFT, true);
    assert_int_equal(bench_restyled(bench, ell, TOPOLOGY_LINES)->elements, 6 * 3);
    assert_near(ell->bounds.min.y, 0, 0);
    assert_near(ell->bounds.max.y, 0.7, 0.05); // capitals are about that high in any font
    assert_near(ell->bounds.min.z, -0.5, 0);
    assert_near(ell->bounds.max.z, 0.5, 0);
}

static void truetype_letters_have_their_holes(void **bench) {
    assert_letters(*bench, font_of(*bench, NULL, &(Error){0}));
}

static void cff_letters_have_their_holes(void **bench) {
    g_autofree char *data = NULL;
    size_t size = 0;
    if (!g_file_get_contents(CFF_FONT, &data, &size, NULL)) {
        skip();
    }
    assert_letters(*bench, font_of(*bench, bench_asset(*bench, data, size), &(Error){0}));
}

static void latin_greek_and_cyrillic_are_all_there_and_watertight(void **bench) {
    static const gunichar RANGES[][2] = {
        {'!', '~'}, {0xAE, 0x17F}, {0x391, 0x3A1}, {0x3A3, 0x3CE}, {0x400, 0x45F}};
    Font *font = font_of(*bench, NULL, &(Error){0});
    for (size_t i = 0; i < G_N_ELEMENTS(RANGES); i++) {
        for (gunichar character = RANGES[i][0]; character <= RANGES[i][1]; character++) {
            char text[8] = {0};
            g_unichar_to_utf8(character, text);
            assert_int_equal(font_count_missing(font, text), 0);
            Geometry *solid = set_text(*bench, font, text, TEXT_LEFT, true);
            double area = geometry_measures(flat(*bench, text)).area;
            assert_prism(&solid->mesh, area, 1e-6);
            assert_near(geometry_measures(solid).volume, area, 1e-6);
        }
    }
    assert_int_equal(font_count_missing(font, "a漢\n\t\u3000\uFEFF字"), 2);
    assert_int_equal(euler_characteristic(&flat(*bench, "漢")->mesh), 0);
}

static void assert_same_mesh(MeshBench *bench, const char *text, const char *other) {
    const Mesh *a = &flat(bench, text)->mesh, *b = &flat(bench, other)->mesh;
    assert_int_equal(a->vertex_count, b->vertex_count);
    assert_memory_equal(a->positions, b->positions, a->vertex_count * 3 * sizeof(float));
}

static void spellings_of_one_text_give_one_mesh(void **bench) {
    assert_same_mesh(*bench, "a\nb\nc", "a\r\nb\rc");
    assert_same_mesh(*bench, "AV", "\uFEFFA\a\x7FV");
    assert_same_mesh(*bench, "i\tx", "i\t\u200Bx");
    assert_same_mesh(*bench, "\t\tx", "        x");
    assert_same_mesh(*bench, "a\xFF", "a\uFFFD");
    g_autoptr(GString) composed = g_string_new(NULL), apart = g_string_new(NULL);
    for (int i = 0; i < 200; i++) {
        g_string_append(composed, i % 7 ? "\u00E9" : "\u1EC7");
        g_string_append(apart, i % 7 ? "e\u0301" : "e\u0302\u0323");
    }
    assert_same_mesh(*bench, composed->str, apart->str);
    assert_ptr_equal(flat(*bench, "again"), flat(*bench, "again"));
    assert_null(flat(*bench, ""));
    assert_null(flat(*bench, " \t\r\n\uFEFF\u00A0\u3000"));
}

// An H has equal space on each side.
static void lines_are_aligned_and_kerned(void **bench) {
    Box left = flat(*bench, "HHH\nH")->bounds;
    Box center = set_text(*bench, NULL, "HHH\nH", TEXT_CENTER, false)->bounds;
    Box right = set_text(*bench, NULL, "HHH\nH", TEXT_RIGHT, false)->bounds;
    assert_near(left.min.x, 0.1, 0.1);
    assert_near(center.min.x, -center.max.x, 1e-3);
    assert_near(right.max.x, -left.min.x, 1e-3);
    assert_near(left.min.y, -1.2, 0.1);
    Box second = set_text(*bench, NULL, "     \nH", TEXT_CENTER, false)->bounds;
    assert_near(box_center(&second).x, 0, 1e-3);
    assert_true(flat(*bench, "HAVH")->bounds.max.x < flat(*bench, "AHVH")->bounds.max.x - 0.02);
}

static void a_texture_stands_upright_across_the_text(void **bench) {
    Geometry *text = flat(*bench, "Up\nright");
    Vec3 size = box_size(&text->bounds);
    for (size_t i = 0; i < text->mesh.vertex_count; i++) {
        const float *at = text->mesh.positions + i * 3, *uv = text->mesh.uvs + i * 2;
        assert_near(text->bounds.min.x + uv[0] * size.x, at[0], 1e-6);
        assert_near(text->bounds.max.y - uv[1] * size.y, at[1], 1e-6);
    }
}

static void a_damaged_font_is_refused_or_draws(void **bench) {
    const EmbeddedFile *good = embedded_find("default-font");
    Error error = {ERROR_INTERNAL};
    assert_null(font_of(*bench, bench_asset(*bench, "not a font", 10), &error));
    for (size_t size = 0; size < good->size / 2; size = size * 5 + 3) {
        assert_null(font_of(*bench, bench_asset(*bench, good->data, size), &error));
        assert_int_equal(error.kind, ERROR_INVALID);
    }
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 20; i++) {
        g_autofree uint8_t *data = g_memdup2(good->data, good->size);
        for (int k = 0; k < 5000; k++) {
            data[g_rand_int_range(random, 0, (int)good->size)] ^= 1 << k % 8;
        }
        Font *font = font_of(*bench, bench_asset(*bench, data, good->size), &error);
        const char *text = "Sphinx of black quartz,\tjudge my vow: 0123456789 &@% ÅÉÎØÜ";
        Geometry *solid = font ? set_text(*bench, font, text, TEXT_CENTER, true) : NULL;
        assert_true(!solid || edges_are_closed(&solid->mesh));
    }
}

int main(void) {
    const struct CMUnitTest text[] = {
        cmocka_unit_test(overlapping_contours_join_and_reversed_ones_cut),
        cmocka_unit_test(walls_are_smooth_along_curves_and_sharp_at_corners),
        cmocka_unit_test(a_tangle_is_refused),
        mesh_bench_test(truetype_letters_have_their_holes),
        mesh_bench_test(cff_letters_have_their_holes),
        mesh_bench_test(latin_greek_and_cyrillic_are_all_there_and_watertight),
        mesh_bench_test(spellings_of_one_text_give_one_mesh),
        mesh_bench_test(lines_are_aligned_and_kerned),
        mesh_bench_test(a_texture_stands_upright_across_the_text),
        mesh_bench_test(a_damaged_font_is_refused_or_draws),
    };
    return cmocka_run_group_tests(text, NULL, NULL);
}

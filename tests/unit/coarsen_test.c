// The automatic simplifier must heed the second UVs as it does the first, and opacities as it does
// colours. A flat sheet has nothing else to lose.
#include "geometry/coarsen.h"
#include "geometry/skin.h"
#include "unit.h"

enum { SIDE = 17, VERTICES = SIDE * SIDE, TRIANGLES = (SIDE - 1) * (SIDE - 1) * 2, GOAL = 32 };

typedef struct {
    float positions[VERTICES * 3], even[VERTICES * 2], rippled[VERTICES * 2];
    uint8_t ripples[VERTICES], rippled_reds[VERTICES * 3];
    uint32_t indices[TRIANGLES * 3];
} Sheet;

static int make_sheet(void **state) {
    Sheet *sheet = *state = g_new0(Sheet, 1);
    uint32_t *corner = sheet->indices;
    for (size_t i = 0; i < VERTICES; i++) {
        size_t column = i % SIDE, row = i / SIDE;
        float x = (float)column, y = (float)row;
        sheet->positions[i * 3] = sheet->even[i * 2] = x;
        sheet->positions[i * 3 + 1] = sheet->even[i * 2 + 1] = y;
        sheet->rippled[i * 2] = x + 0.9F * sinf(x) * sinf(y);
        sheet->rippled[i * 2 + 1] = y;
        sheet->ripples[i] = sheet->rippled_reds[i * 3] = (uint8_t)(128 + 100 * sinf(x) * sinf(y));
        const size_t quad[] = {i, i + 1, i + SIDE + 1, i, i + SIDE + 1, i + SIDE};
        for (size_t k = 0; k < 6 && column < SIDE - 1 && row < SIDE - 1; k++) {
            *corner++ = (uint32_t)quad[k];
        }
    }
    return 0;
}

static int free_sheet(void **state) {
    g_free(*state);
    return 0;
}

static Stray stray_with(const Sheet *sheet, Mesh mesh) {
    mesh.topology = TOPOLOGY_TRIANGLES;
    mesh.vertex_count = VERTICES;
    mesh.element_count = TRIANGLES;
    mesh.positions = sheet->positions;
    mesh.indices = sheet->indices;
    PackedMesh *packed = mesh_pack(&mesh, 30);
    Layout layout = {TOPOLOGY_TRIANGLES, vertex_format_of(&mesh)};
    Coarsener *coarsener = coarsener_new(packed, layout, NULL);
    Box room = patch_bounds(packed, layout);
    Coarsened coarse = coarsener_step(coarsener, GOAL, &room);
    coarsener_free(coarsener);
    packed_mesh_free(coarse.mesh);
    packed_mesh_free(packed);
    return coarse.stray;
}

static void the_second_uvs_slide_as_the_first(void **state) {
    const Sheet *sheet = *state;
    double first = stray_with(sheet, (Mesh){.uvs = sheet->rippled}).textured;
    assert_true(first > 0.5);
    assert_near(stray_with(sheet, (Mesh){.uvs2 = sheet->rippled}).textured, first, 1e-9);
    Mesh both = {.uvs = sheet->even, .uvs2 = sheet->rippled};
    assert_near(stray_with(sheet, both).textured, first, first / 4);
}

static void opacities_blot_as_colours(void **state) {
    const Sheet *sheet = *state;
    double of_colors = stray_with(sheet, (Mesh){.colors = sheet->rippled_reds}).plain;
    assert_true(of_colors > 0.2);
    assert_near(stray_with(sheet, (Mesh){.opacities = sheet->ripples}).plain, of_colors,
                of_colors / 4);
}

static void every_attribute_but_the_normal_makes_a_seam(void **unused G_GNUC_UNUSED) {
    // Two triangles on the same three points, which the values tell apart at one.
    static const float POSITIONS[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 1, 0};
    static const float SAME[12] = {0}, PARTED[12] = {[7] = 1};
    static const uint8_t SAME_BYTES[6] = {0}, PARTED_BYTES[6] = {[3] = 1};
    for (int parted = -1; parted < 3; parted++) {
        Mesh mesh = {TOPOLOGY_TRIANGLES,
                     6,
                     2,
                     POSITIONS,
                     POSITIONS,
                     .uvs = parted == 0 ? PARTED : SAME,
                     .uvs2 = parted == 1 ? PARTED : SAME,
                     .opacities = parted == 2 ? PARTED_BYTES : SAME_BYTES};
        PackedMesh *packed = mesh_pack(&mesh, 0);
        Skin skin = skin_new(packed, vertex_format_of(&mesh));
        assert_int_equal(skin.look_count, parted < 0 ? 3 : 4);
        skin_clear(&skin);
        packed_mesh_free(packed);
    }
}

int main(void) {
    const struct CMUnitTest coarsen[] = {
        cmocka_unit_test(the_second_uvs_slide_as_the_first),
        cmocka_unit_test(opacities_blot_as_colours),
        cmocka_unit_test(every_attribute_but_the_normal_makes_a_seam),
    };
    return cmocka_run_group_tests(coarsen, make_sheet, free_sheet);
}

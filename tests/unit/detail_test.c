// The coarser forms of a unit sphere, against the sphere itself.

#include "unit.h"

#include <stdatomic.h>
#include <string.h>

#include "geometry/detail.h"
#include "geometry/numbering.h"
#include "geometry/patch.h"

// Enough triangles for two rounds of groups.
enum { SLICES = 200, STACKS = 100, CUTS = 12 };
// What the promise of "a pixel" comes to at the worst place, in strays.
#define WORST_STRAYS 2.0

static const VertexFormat PAINTED = VERTEX_NORMAL | VERTEX_UV | VERTEX_COLOR;

typedef struct {
    float position[3], normal[3], uv[2];
    uint8_t color[4];
} Vertex;

typedef LIST(Vertex) Corners;

static bool always(const void *data G_GNUC_UNUSED) {
    return true;
}

static Vec3 on_sphere(double u, double v) {
    double across = v == 0 || v == 1 ? 0 : sin(v * G_PI), around = fmod(u, 1) * 2 * G_PI;
    return VEC3(across * cos(around) + 0.0, cos(v * G_PI), -across * sin(around) + 0.0);
}

// Red above the equator and blue below, with a seam of UVs from pole to pole. Each triangle has
// vertices of its own, and the poles have degenerate ones.
static PackedMesh *globe_new(int slices, int stacks, bool faceted) {
    static const int QUAD[6][2] = {{0, 0}, {0, 1}, {1, 1}, {0, 0}, {1, 1}, {1, 0}};
    size_t count = (size_t)slices * stacks * 6;
    Vertex *vertices = g_new0(Vertex, count);
    uint32_t *indices = g_new(uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        int slice = (int)i / 6 % slices, stack = (int)i / 6 / slices;
        double u = (double)(slice + QUAD[i % 6][0]) / slices;
        double v = (double)(stack + QUAD[i % 6][1]) / stacks;
        Vec3 at = on_sphere(u, v);
        Vec3 normal = faceted ? on_sphere((slice + 0.5) / slices, (stack + 0.5) / stacks) : at;
        bool north = stack < stacks / 2;
        vertices[i] = (Vertex){{(float)at.x, (float)at.y, (float)at.z},
                               {(float)normal.x, (float)normal.y, (float)normal.z},
                               {(float)u, (float)v},
                               {north ? 255 : 0, 0, north ? 0 : 255}};
        indices[i] = i;
    }
    return g_memdup2(&(PackedMesh){count, count, (uint8_t *)vertices, indices}, sizeof(PackedMesh));
}

static Detail *build(PackedMesh *mesh, Topology topology, VertexFormat format) {
    Pool *pool = pool_new();
    Detail *detail = detail_new(mesh, &(DetailOrder){topology, format, pool, LANE_DETAIL, always});
    pool_free(pool);
    return detail;
}

static int set_up(void **state) {
    assert_int_equal(sizeof(Vertex), vertex_size(PAINTED));
    *state = build(globe_new(SLICES, STACKS, false), TOPOLOGY_TRIANGLES, PAINTED);
    return 0;
}

static int tear_down(void **state) {
    detail_free(*state);
    return 0;
}

// What a view allows: a stray that grows with the distance from its eye.
typedef struct {
    Vec3 eye;
    double stray, growth;
    bool textured;
} Allowance;

static bool is_refined(const ClusterGroup *group, const Allowance *allowance) {
    Vec3 gap;
    for (int axis = 0; axis < 3; axis++) {
        double at = allowance->eye.at[axis];
        gap.at[axis] = at - CLAMP(at, group->bounds.min.at[axis], group->bounds.max.at[axis]);
    }
    return (allowance->textured ? group->stray.textured : group->stray.plain) >
           allowance->stray + allowance->growth * vec3_length(gap);
}

static Corners cut(const Detail *detail, VertexFormat format, Allowance allowance) {
    Corners corners = {0};
    size_t stride = vertex_size(format);
    LIST_EACH (group, &detail->groups) {
        for (size_t i = 0; is_refined(group, &allowance) && i < group->cluster_count; i++) {
            const Cluster *cluster = &detail->clusters.items[group->first_cluster + i];
            if (cluster->source != DETAIL_NONE &&
                is_refined(&detail->groups.items[cluster->source], &allowance)) {
                continue;
            }
            const PackedMesh *page = detail->pages.items[cluster->piece.page];
            for (size_t k = 0; k < cluster->piece.index_count; k++) {
                Vertex vertex = {0};
                memcpy(&vertex,
                       patch_vertex(page, stride, page->indices[cluster->piece.first_index + k]),
                       stride);
                Vec3 at = vec3_from_floats(vertex.position);
                assert_true(box_contains(&cluster->bounds, &(Box){at, at}));
                list_push(&corners, vertex);
            }
        }
    }
    return corners;
}

static Vec3 position_of(const Corners *corners, size_t i) {
    return vec3_from_floats(corners->items[i].position);
}

static Vec3 middle_of(const Corners *corners, size_t first) {
    Vec3 sum = vec3_add(position_of(corners, first), position_of(corners, first + 1));
    return vec3_scale(vec3_add(sum, position_of(corners, first + 2)), 1.0 / 3);
}

// A closed surface runs along each of its edges as often one way as the other.
static void assert_closed(const Corners *corners) {
    g_auto(Numbering) points = {0}, edges = {0};
    g_autofree int *balance = g_new0(int, corners->count);
    for (size_t i = 0; i < corners->count; i++) {
        uint32_t from = numbering_add(&points, key_of_point(position_of(corners, i)));
        uint32_t to =
            numbering_add(&points, key_of_point(position_of(corners, i - i % 3 + (i + 1) % 3)));
        balance[numbering_add(&edges, key_of_edge(from, to))] += (from < to) - (to < from);
    }
    for (size_t edge = 0; edge < edges.keys.count; edge++) {
        assert_int_equal(balance[edge], 0);
    }
}

static void assert_round(const Corners *corners, double tolerance) {
    for (size_t i = 0; i < corners->count; i++) {
        assert_near(vec3_length(position_of(corners, i)), 1, tolerance);
        assert_near(vec3_length(middle_of(corners, i - i % 3)), 1, tolerance);
    }
}

// How far inside the sphere the middle of one of the globe's own quads lies.
static double sag_of(int slices) {
    return 1 - cos(G_SQRT2 * G_PI / slices);
}

static void forms_of_any_mix_meet_without_cracks(void **state) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < CUTS; i++) {
        Vec3 eye = on_sphere(g_rand_double(random), g_rand_double(random));
        Corners corners = cut(*state, PAINTED, (Allowance){eye, 0, 0.001 * pow(1.6, i), i % 2});
        assert_true(corners.count > 0);
        assert_closed(&corners);
        list_free(&corners);
    }
}

static void a_form_keeps_within_its_stray_and_pays(void **state) {
    for (int i = 0; i < 6; i++) {
        double stray = 0.005 * (1 << i);
        Corners corners = cut(*state, PAINTED, (Allowance){.stray = stray});
        assert_round(&corners, WORST_STRAYS * stray + sag_of(SLICES));
        // Even triangles that sag by s number about 5 / s.
        assert_in_range(corners.count / 3, 4, 80 / stray);
        list_free(&corners);
    }
}

static void colours_and_uvs_stay_on_their_side_of_seams(void **state) {
    for (int step = 0; step < 4; step++) {
        double stray = 0.01 * (1 << step), reach = WORST_STRAYS * stray;
        Corners corners = cut(*state, PAINTED, (Allowance){.stray = stray, .textured = true});
        assert_true(corners.count < SLICES * STACKS * 6 / 2);
        for (size_t first = 0; first < corners.count; first += 3) {
            const Vertex *v = corners.items + first;
            assert_memory_equal(v[0].color, v[1].color, 3);
            assert_memory_equal(v[0].color, v[2].color, 3);
            Vec3 middle = middle_of(&corners, first);
            assert_true(middle.y * (v->color[0] ? 1 : -1) > -reach);
            Vec3 mapped = on_sphere((v[0].uv[0] + v[1].uv[0] + v[2].uv[0]) / 3.0,
                                    (v[0].uv[1] + v[1].uv[1] + v[2].uv[1]) / 3.0);
            assert_near(vec3_length(vec3_sub(mapped, middle)), 0, 2 * reach);
        }
        list_free(&corners);
    }
}

static void a_faceted_mesh_is_simplified_too(void **state G_GNUC_UNUSED) {
    Detail *detail = build(globe_new(120, 60, true), TOPOLOGY_TRIANGLES, PAINTED);
    Corners corners = cut(detail, PAINTED, (Allowance){.stray = 0.1});
    assert_in_range(corners.count / 3, 4, 120 * 60 * 2 / 4);
    assert_closed(&corners);
    assert_round(&corners, WORST_STRAYS * 0.1);
    list_free(&corners);
    detail_free(detail);
}

static void a_thinned_cloud_leaves_no_gap(void **state G_GNUC_UNUSED) {
    enum { POINTS = 60000, PROBES = 200 };
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_autofree float *positions = g_new(float, POINTS * 3);
    uint32_t *indices = g_new(uint32_t, POINTS);
    for (uint32_t i = 0; i < POINTS; i++) {
        Vec3 at = on_sphere(g_rand_double(random), acos(g_rand_double_range(random, -1, 1)) / G_PI);
        memcpy(positions + i * 3, (float[]){(float)at.x, (float)at.y, (float)at.z},
               3 * sizeof(float));
        indices[i] = i;
    }
    PackedMesh cloud = {POINTS, POINTS, g_memdup2(positions, sizeof(float[POINTS][3])), indices};
    Detail *detail = build(g_memdup2(&cloud, sizeof cloud), TOPOLOGY_POINTS, 0);
    for (int step = 0; step < 4; step++) {
        double spacing = 0.05 * (1 << step);
        Corners kept = cut(detail, 0, (Allowance){.stray = spacing});
        assert_in_range(kept.count, 1, 8 * 4 * G_PI / (spacing * spacing));
        for (size_t probe = 0; probe < PROBES; probe++) {
            double nearest = INFINITY;
            for (size_t i = 0; i < kept.count; i++) {
                Vec3 gap = vec3_sub(position_of(&kept, i), vec3_from_floats(positions + probe * 3));
                nearest = lesser(nearest, vec3_length(gap));
            }
            assert_near(nearest, 0, sqrt(3) * spacing);
        }
        list_free(&kept);
    }
    detail_free(detail);
}

static bool for_a_while(const void *data) {
    return atomic_fetch_sub((atomic_int *)data, 1) > 0;
}

static void a_build_that_is_no_longer_wanted_gives_nothing(void **state G_GNUC_UNUSED) {
    Pool *pool = pool_new();
    for (int askings = 0; askings < 5; askings += 2) {
        atomic_int left = askings;
        DetailOrder order = {TOPOLOGY_TRIANGLES, PAINTED, pool, LANE_DETAIL, for_a_while, &left};
        assert_null(detail_new(globe_new(100, 50, false), &order));
    }
    pool_free(pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(forms_of_any_mix_meet_without_cracks),
        cmocka_unit_test(a_form_keeps_within_its_stray_and_pays),
        cmocka_unit_test(colours_and_uvs_stay_on_their_side_of_seams),
        cmocka_unit_test(a_faceted_mesh_is_simplified_too),
        cmocka_unit_test(a_thinned_cloud_leaves_no_gap),
        cmocka_unit_test(a_build_that_is_no_longer_wanted_gives_nothing),
    };
    return cmocka_run_group_tests_name("detail", tests, set_up, tear_down);
}

// Edits, as any JSON at all and as sequences of sound ones.
#include <string.h>

#include "../../unit/flat_check.h"
#include "../../unit/random_edit.h"
#include "../../unit/workbench.h"
#include "../rig.h"
#include "wire/ops.h"

static void require_scenes(const Workbench *bench, const char *what, const char *expected) {
    g_autofree char *actual = workbench_describe(bench);
    require_same(what, actual, expected);
}

static void replay(Workbench *bench, GBytes *ops) {
    JsonText text = bytes_as_json(ops);
    Edit edit = edit_begin(bench->document->scene);
    edit.restoring = true;
    require(json_check(&text, &bench->error) &&
                wire_apply_ops(&edit, bench->pool, &(WireOps){text}, &bench->error) &&
                edit_finish(&edit, &bench->error),
            "what was written does not read back (%s): %.*s", bench->error.message, (int)text.size,
            text.start);
    edit_free(&edit);
    document_refresh(bench->document, CAUSE_EDIT);
}

// With `goes_back`, an edit is then undone and done again, from the text that would be stored.
static void edit_and_check(Workbench *bench, const WireOps *ops, bool goes_back) {
    g_autofree char *before = workbench_describe(bench);
    Edit edit = edit_begin(bench->document->scene);
    bool ok =
        wire_apply_ops(&edit, bench->pool, ops, &bench->error) && edit_finish(&edit, &bench->error);
    if (!ok) {
        edit_roll_back(&edit);
        require_scenes(bench, "a refused edit changed the scene", before);
    }
    document_refresh(bench->document, ok ? CAUSE_EDIT : CAUSE_QUIET);
    if (ok && goes_back) {
        g_autofree char *after = workbench_describe(bench);
        OpList brief = edit_brief_inverse(&edit);
        g_autoptr(GBytes) inverse = ops_as_bytes(&brief);
        g_autoptr(GBytes) resolved = ops_as_bytes(&edit.resolved);
        list_free(&brief);
        replay(bench, inverse);
        require_scenes(bench, "the inverse does not undo the edit", before);
        replay(bench, resolved);
        require_scenes(bench, "the resolved ops do not repeat the edit", after);
    }
    edit_free(&edit);
}

static void require_all_given_back(Workbench *bench, size_t empty) {
    for (size_t number = 0; number < BENCH_SCENES; number++) {
        workbench_delete(bench, number);
    }
    require(resources_bytes(bench->resources) == empty, "%zu bytes are still counted, of %zu",
            resources_bytes(bench->resources), empty);
}

// Each piece is a list of ops, and after a NUL its attachment.
void fuzz_ops(GBytes *input) {
    g_autoptr(Workbench) bench = workbench_new();
    bench->limits = rig_limits();
    g_autoptr(GPtrArray) pieces = pieces_of(input);
    g_autoptr(GPtrArray) contents = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_autoptr(GPtrArray) assets = g_ptr_array_new_with_free_func((GDestroyNotify)resource_release);
    for (guint i = 0; i < pieces->len; i++) {
        GBytes *attachment = NULL;
        g_autoptr(GBytes) text = piece_cut(pieces->pdata[i], '\0', &attachment);
        WireOps ops = {0};
        if (attachment) {
            AssetContent content = asset_inspect_bytes(attachment);
            ops.attachment = asset_add(bench->resources, &content, &bench->error);
            g_ptr_array_add(contents, attachment);
            g_ptr_array_add(assets, ops.attachment);
        }
        g_autoptr(GBytes) json = piece_name_assets(text, contents);
        ops.ops = bytes_as_json(json);
        if (json_check(&ops.ops, &bench->error) && json_is_array(ops.ops)) {
            edit_and_check(bench, &ops, true);
            flat_advance(bench->document->flat, (Moment){0.25 + i, true});
            flat_snapshot(bench->document->flat);
        }
    }
    g_ptr_array_set_size(assets, 0);
    require_all_given_back(bench, 0);
}

typedef struct {
    uint8_t scene : 2; // the last number deletes the scene that its seed names
    uint8_t goes_back : 2, looks : 2;
    uint8_t seed[3];
} Move;

static void compare_with_plain_walk(const Workbench *bench, GRand *random) {
    g_autoptr(PlainGraph) graph = plain_graph_new(bench->library);
    for (size_t number = 0; number < BENCH_SCENES; number++) {
        const Document *document = bench->documents[number];
        if (document) {
            Moment moment = {g_rand_double_range(random, 0, 3), true};
            Affine eye = affine_compose(VEC3(g_rand_double_range(random, -9, 9), 1, 2),
                                        (double[]){0.1, 0.7, 0.1, 0.7}, VEC3(1, 1, 1));
            flat_advance(document->flat, moment);
            PlainView view = {document->scene, document->scene->root, &moment, &eye};
            Comparison comparison = comparison_new(document->flat, graph, &view);
            comparison_check(&comparison, (size_t[SEEN_COUNT]){0});
        }
    }
}

// Each four bytes are a Move, whose seed gives an edit of the unit tests' making.
void fuzz_edits(GBytes *input) {
    size_t size = 0;
    const Move *moves = g_bytes_get_data(input, &size);
    g_autoptr(GRand) random = g_rand_new_with_seed(0);
    g_autoptr(Workbench) bench = workbench_new();
    bench->limits.paths = size % 2 ? 50 : 300;
    workbench_stock(bench);
    workbench_delete(bench, 0);
    size_t empty = resources_bytes(bench->resources);
    for (size_t i = 0; i < size / sizeof *moves; i++) {
        const Move *move = &moves[i];
        if (move->scene == BENCH_SCENES && move->seed[0] < BENCH_SCENES) {
            workbench_delete(bench, move->seed[0]);
        }
        workbench_select(bench, move->scene % BENCH_SCENES);
        g_rand_set_seed(random,
                        (guint32)(move->seed[0] << 16 | move->seed[1] << 8 | move->seed[2]));
        g_autofree char *ops = random_edit(random, bench->document->scene, &(Usage){0});
        edit_and_check(bench, &(WireOps){{g_strdelimit(ops, "'", '"'), strlen(ops)}},
                       move->goes_back == 0);
        if (move->looks == 0) {
            compare_with_plain_walk(bench, random);
        }
    }
    compare_with_plain_walk(bench, random);
    require_all_given_back(bench, empty);
}

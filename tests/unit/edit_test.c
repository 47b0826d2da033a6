// What must hold for any edit, tried on seeded random ones.

#include <string.h>

#include "unit.h"

#include "flat/visit.h"
#include "flat_check.h"
#include "random_fields.h"
#include "random_run.h"
#include "scene/describe.h"

enum { SEEDS = 3, EDITS = 450 };

static void assert_describes(const Workbench *bench, const char *expected) {
    g_autofree char *actual = workbench_describe(bench);
    assert_string_equal(actual, expected);
}

static void try_refusal(const Turn *turn) {
    Workbench *bench = turn->bench;
    g_autofree char *before = workbench_describe(bench);
    uint64_t rev = bench->document->rev;
    bool accepted = workbench_edit(bench, turn->ops);
    assert_int_equal(bench->document->rev, rev + accepted);
    if (!accepted) {
        ++*(size_t *)turn->data;
        assert_true(bench->error.has_op);
        assert_describes(bench, before);
    }
}

static void a_refused_edit_changes_nothing(void **unused G_GNUC_UNUSED) {
    size_t refused = 0;
    random_run(SEEDS, EDITS, try_refusal, &refused);
    assert_true(refused > EDITS / 10);
}

static void assert_every_op(const Usage *accepted) {
    for (size_t kind = 0; kind < OP_KIND_COUNT; kind++) {
        assert_true(accepted->kinds[kind] > 0);
    }
}

static void try_inverse(const Turn *turn) {
    Workbench *bench = turn->bench;
    g_autofree char *before = workbench_describe(bench);
    Edit edit = edit_begin(bench->document->scene);
    workbench_apply(bench, &edit, turn->ops);
    edit_roll_back(&edit);
    flat_update(bench->library, CAUSE_EDIT);
    edit_free(&edit);
    assert_describes(bench, before);
    workbench_edit(bench, turn->ops);
}

static void the_inverse_undoes_an_edit(void **unused G_GNUC_UNUSED) {
    Usage accepted = random_run(SEEDS, EDITS, try_inverse, NULL);
    assert_every_op(&accepted);
}

static void replay(void *twin, const Revision *revision) {
    assert_true(workbench_edit(twin, bytes_as_json(revision->ops).start));
}

static Verdict add_order(void *sum, const Placed *placed) {
    const Item *item = placed->item;
    *(uint64_t *)sum +=
        placed_hash(item, &placed->trail) ^ item->geometry->order ^ item->material->order;
    return VISIT_CONTINUE;
}

// Of all that decides the order of drawing, and so which of two coincident surfaces shows.
static uint64_t hash_orders(const Workbench *bench) {
    uint64_t sum = 0;
    visit_drawn(flat_snapshot(bench->document->flat)->root, &(Visitor){&sum, .shape = add_order});
    return sum;
}

static void try_replay(const Turn *turn) {
    Watcher watcher = {.changed = replay, .owner = turn->twin};
    document_watch(turn->bench->document, &watcher);
    workbench_edit(turn->bench, turn->ops);
    document_unwatch(turn->bench->document, &watcher);
    g_autofree char *expected = workbench_describe(turn->bench);
    assert_describes(turn->twin, expected);
    assert_int_equal(hash_orders(turn->twin), hash_orders(turn->bench));
}

static void resolved_ops_rebuild_the_scene_elsewhere(void **unused G_GNUC_UNUSED) {
    Usage accepted = random_run(SEEDS, EDITS, try_replay, NULL);
    assert_every_op(&accepted);
}

static void try_description(const Turn *turn) {
    workbench_edit(turn->bench, turn->ops);
    OpList ops = describe_scene(turn->bench->document->scene);
    g_autoptr(GBytes) text = ops_as_bytes(&ops);
    op_list_free(&ops);
    Document *copy = turn->twin->document;
    g_autoptr(FieldSet) none = field_set_new(&TYPE_ROOT, 0, NULL);
    Op bare_root = {OP_SET, copy->scene->root->id, .fields = none,
                    .unset = copy->scene->root->fields->mask};
    Edit edit = {.scene = copy->scene, .restoring = true};
    Error *error = &turn->twin->error;
    assert_true(edit_apply(&edit, &(Op){OP_CLEAR}, error) && edit_apply(&edit, &bare_root, error) &&
                wire_apply_ops(&edit, copy->pool, &(WireOps){bytes_as_json(text)}, error) &&
                edit_finish(&edit, error));
    edit_free(&edit);
    document_refresh(copy, CAUSE_EDIT);
    g_autofree char *expected = workbench_describe(turn->bench);
    assert_describes(turn->twin, expected);
}

static void a_description_rebuilds_the_scene(void **unused G_GNUC_UNUSED) {
    random_run(SEEDS, EDITS, try_description, NULL);
}

enum { SPLICED_POINTS = 400 };

static void append_numbers(GString *out, GRand *random, int count) {
    for (int i = 0; i < count; i++) {
        g_string_append_printf(out, "%s%d.25", i ? "," : "", g_rand_int_range(random, -999, 999));
    }
}

// Up to three, which insert, remove or overwrite whole points near one another.
static GString *random_splices(GRand *random) {
    GString *ops = g_string_new("[");
    int near = g_rand_int_range(random, 0, SPLICED_POINTS - 20);
    for (int left = g_rand_int_range(random, 1, 4); left-- > 0;) {
        g_string_append_printf(
            ops, "{'op':'splice','id':'p','field':'positions','start':%d,'remove':%d,'values':[",
            3 * (near + g_rand_int_range(random, 0, 9)), 3 * g_rand_int_range(random, 0, 4));
        append_numbers(ops, random, 3 * g_rand_int_range(random, 0, 4));
        g_string_append(ops, left ? "]}," : "]}]");
    }
    return ops;
}

static void the_stored_inverse_of_splices_is_short_and_exact(void **unused G_GNUC_UNUSED) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(Workbench) bench = workbench_new();
    g_autoptr(GString) add =
        g_string_new("[{'op':'add','type':'points','id':'p','fields':{'positions':[");
    append_numbers(add, random, 3 * SPLICED_POINTS);
    assert_true(workbench_edit(bench, g_string_append(add, "]}}]")->str));
    g_autofree char *before = workbench_describe(bench);
    for (int round = 0; round < 200; round++) {
        g_autoptr(GString) splices = random_splices(random);
        Edit edit = edit_begin(bench->document->scene);
        assert_true(workbench_apply(bench, &edit, splices->str));
        OpList inverse = edit_brief_inverse(&edit);
        g_autoptr(GBytes) text = ops_as_bytes(&inverse);
        list_free(&inverse);
        edit_free(&edit);
        assert_true(bytes_as_json(text).size < add->len / 10);
        assert_true(workbench_edit(bench, bytes_as_json(text).start));
        assert_describes(bench, before);
    }
}

static PlainWalk walk_to(const Scene *scene, const Node *node) {
    g_autoptr(PlainGraph) graph = plain_graph_new(scene->library);
    return plain_walk(graph, &(PlainView){scene, scene->root, .watched = node});
}

// keep_world goes by such poses, on the real clock, and the walks here by the stored fields.
static bool poses_move_nodes(const Scene *scene) {
    Moment now = moment_now();
    g_autoptr(GHashTable) poses = plain_poses(scene->library, &now);
    const FieldMask placing = FIELD_BIT(NODE_TRANSLATION) | FIELD_BIT(NODE_VISIBLE);
    GHashTableIter each;
    g_hash_table_iter_init(&each, poses);
    for (void *key, *fields; g_hash_table_iter_next(&each, &key, &fields);) {
        const Node *node = key;
        if (scene_find(scene, node->id) == node &&
            field_set_differences(node->fields, fields) &
                (node_type(node) == &TYPE_SWITCH ? placing | OWN_FIELDS : placing)) {
            return true;
        }
    }
    return false;
}

static void try_keep_world(const Turn *turn) {
    workbench_edit(turn->bench, turn->ops);
    const Scene *scene = turn->bench->document->scene;
    const Node *node = random_node(turn->random, scene, NULL);
    g_auto(PlainWalk) before = walk_to(scene, node);
    g_autofree char *move = random_move_in_place(turn->random, scene, node);
    if (!before.found_watched || poses_move_nodes(scene) || !workbench_edit(turn->bench, move)) {
        return;
    }
    g_auto(PlainWalk) after = walk_to(scene, node);
    if (after.found_watched) {
        assert_same_matrix(&after.watched, &before.watched);
        ++*(size_t *)turn->data;
    }
}

static void keep_world_keeps_the_world_matrix(void **unused G_GNUC_UNUSED) {
    size_t compared = 0;
    random_run(SEEDS, EDITS, try_keep_world, &compared);
    assert_true(compared > EDITS / 10);
}

// Each level doubles the paths, so a walk of them would never end.
static void too_many_paths_are_counted_and_not_walked(void **unused G_GNUC_UNUSED) {
    enum { LEVELS = 80 };
    g_autoptr(Workbench) bench = workbench_new();
    g_autoptr(GString) ops = g_string_new("[{'op':'add','type':'group','id':'g0','parent':null}");
    for (int i = 1; i <= LEVELS; i++) {
        g_string_append_printf(ops,
                               ",{'op':'add','type':'group','id':'g%d','parent':'g%d'},"
                               "{'op':'link','id':'g%d','parent':'g%d'}",
                               i, i - 1, i, i - 1);
    }
    assert_true(workbench_edit(bench, g_string_append_c(ops, ']')->str));

    assert_false(workbench_edit(bench, "[{'op':'link','id':'g0','parent':'root'}]"));
    assert_int_equal(bench->error.kind, ERROR_LIMIT);
    assert_true(workbench_edit(bench, "[{'op':'link','id':'g77','parent':'root'}]"));
    assert_int_equal(bench->document->scene->paths, 1 + 1 + 2 + 4 + 8);
}

static void a_move_out_of_a_deep_place_makes_room_again(void **unused G_GNUC_UNUSED) {
    g_autoptr(Workbench) bench = workbench_new();
    bench->limits.depth = 3;
    assert_true(workbench_edit(bench, "[{'op':'add','type':'group','id':'a'},"
                                      "{'op':'add','type':'group','id':'b','parent':'a'},"
                                      "{'op':'add','type':'group','id':'c','parent':'b'},"
                                      "{'op':'link','id':'c','parent':'root'}]"));
    const char *deeper = "[{'op':'add','type':'box','parent':'c'}]";
    assert_false(workbench_edit(bench, deeper));
    assert_int_equal(bench->error.kind, ERROR_LIMIT);

    assert_true(workbench_edit(bench, "[{'op':'unlink','id':'c','parent':'b'}]"));
    assert_true(workbench_edit(bench, deeper));
}

// A long list is read ahead of the ops that change what its `set`s mean.
static void a_long_edit_does_what_its_ops_do_one_by_one(void **unused G_GNUC_UNUSED) {
    enum { ROUNDS = 2500 };
    g_autoptr(Workbench) whole = workbench_new();
    g_autoptr(Workbench) single = workbench_new();
    g_autoptr(GString) ops = g_string_new("[");
    for (int i = 0; i < ROUNDS; i++) {
        g_autofree char *round = g_strdup_printf(
            "[{'op':'add','id':'n%d','replace':true,'type':'%s'},"
            "{'op':'add','type':'points','id':'p%d','fields':{'positions':[0,0,%d]}},"
            "{'op':'set','id':'n%d','fields':{'radius':%d}}]",
            i % 7, i % 3 ? "sphere" : "cone", i, i % 300, i % 7, i);
        assert_true(workbench_edit(single, round));
        g_string_append_c(g_string_append_len(ops, round + 1, (gssize)strlen(round) - 2), ',');
    }
    g_autofree char *refused =
        g_strconcat(ops->str, "{'op':'set','id':'n1','fields':{'x':1}}]", NULL);
    assert_false(workbench_edit(whole, refused));
    assert_int_equal(whole->error.op, 3 * ROUNDS);

    ops->str[ops->len - 1] = ']';
    assert_true(workbench_edit(whole, ops->str));
    g_autofree char *expected = workbench_describe(single);
    assert_describes(whole, expected);
    assert_int_equal(resources_bytes(whole->resources), resources_bytes(single->resources));
}

static void equal_geometry_is_held_once_and_let_go(void **unused G_GNUC_UNUSED) {
    g_autoptr(Workbench) bench = workbench_new();
    const char *add = "[{'op':'add','type':'mesh','fields':{'positions':[0,0,0,1,0,0,0,1,0]}}]";
    size_t empty = resources_bytes(bench->resources);
    assert_true(workbench_edit(bench, add));
    size_t one = resources_bytes(bench->resources);
    assert_true(one > empty + BYTES_A_PATH);

    assert_true(workbench_edit(bench, add));
    assert_int_equal(resources_bytes(bench->resources), one + BYTES_A_PATH);
    assert_true(workbench_edit(bench, "[{'op':'clear'}]"));
    assert_int_equal(resources_bytes(bench->resources), empty);
}

int main(void) {
    const struct CMUnitTest edit[] = {
        random_test(a_refused_edit_changes_nothing),
        random_test(the_inverse_undoes_an_edit),
        random_test(resolved_ops_rebuild_the_scene_elsewhere),
        random_test(a_description_rebuilds_the_scene),
        cmocka_unit_test(the_stored_inverse_of_splices_is_short_and_exact),
        random_test(keep_world_keeps_the_world_matrix),
        cmocka_unit_test(too_many_paths_are_counted_and_not_walked),
        cmocka_unit_test(a_move_out_of_a_deep_place_makes_room_again),
        cmocka_unit_test(a_long_edit_does_what_its_ops_do_one_by_one),
        cmocka_unit_test(equal_geometry_is_held_once_and_let_go),
    };
    return cmocka_run_group_tests(edit, NULL, NULL);
}

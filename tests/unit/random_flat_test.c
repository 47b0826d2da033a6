// Flats against a plain walk of the graph, after each of many random edits.

#include <string.h>

#include "unit.h"

#include "flat_check.h"
#include "random_fields.h"
#include "random_run.h"
#include "wire/ops.h"

enum { SEEDS = 6, EDITS = 450, MANY = 15 };

typedef struct {
    size_t seen[SEEN_COUNT];
    size_t posed, cut, overgrown, told_by_others;

    // A Flat that stays open while its top is moved, removed and made again.
    Flat *subtree;
    char *top_id;
    Document *document;
    Watcher watcher;

    Comparison held;
} Progress;

static Affine random_eye(GRand *random) {
    double numbers[7];
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        numbers[i] = g_rand_double_range(random, -6, 6);
    }
    return affine_compose(vec3_from(numbers), numbers + 3, VEC3(1, 1, 1));
}

// It stands still, long before any time that the server stamps.
static const Moment CLOCK = {1001.25};

static Moment random_moment(GRand *random) {
    return random_one_in(random, 4) ? (Moment){g_rand_double_range(random, 0, 3), true} : CLOCK;
}

static void compare(Progress *progress, Flat *flat, PlainGraph *graph, const PlainView *view) {
    Comparison comparison = comparison_new(flat, graph, view);
    comparison_check(&comparison, progress->seen);
}

static void check_flat(const Turn *turn, PlainGraph *graph, Flat *flat, const char *top_id) {
    const Scene *scene = flat_scene(flat);
    Moment moment = random_moment(turn->random);
    Affine eye = random_eye(turn->random);
    flat_advance(flat, moment);
    compare(turn->data, flat, graph,
            &(PlainView){scene, scene_find(scene, top_id), &moment,
                         random_one_in(turn->random, 3) ? NULL : &eye});
}

static void check_counts(Progress *progress, PlainGraph *graph, const Scene *scene) {
    bool fits = plain_fits(graph, scene->root);
    assert_int_equal(scene->overgrown == NULL, fits);
    progress->overgrown += !fits;
    progress->posed += g_hash_table_size(scene->posed) > 0;
    if (fits) {
        Unfolded size = plain_size(graph, scene->root);
        assert_near(scene->unfolded.records, size.records, 0);
        assert_near(scene->unfolded.visits, size.visits, 0);
        assert_near(scene->unfolded.lights, size.lights, 0);
        assert_int_equal(scene->unfolded.nesting, size.nesting);
        assert_int_equal(scene->unfolded.inlining, size.inlining);
    }
}

static void close_subtree(void *data) {
    Progress *progress = data;
    if (progress->subtree) {
        document_unwatch(progress->document, &progress->watcher);
        g_clear_pointer(&progress->subtree, flat_release);
        g_free(progress->top_id);
    }
}

static void open_subtree(const Turn *turn) {
    Progress *progress = turn->data;
    close_subtree(progress);
    Scene *scene = (progress->document = turn->bench->document)->scene;
    const Node *top = random_node(turn->random, scene, NULL);
    const Node *parent = top->links.count > 0 ? node_first_place(top)->parent : NULL;
    progress->top_id = g_strdup(parent && parent != scene->root ? parent->id : top->id);
    progress->subtree = flat_open(scene, progress->top_id);
    progress->watcher = (Watcher){.deleted = close_subtree, .owner = progress};
    document_watch(progress->document, &progress->watcher);
}

static void check_every_flat(const Turn *turn) {
    Progress *progress = turn->data;
    g_autoptr(PlainGraph) graph = plain_graph_new(turn->bench->library);
    for (size_t number = 0; number < BENCH_SCENES; number++) {
        const Document *document = turn->bench->documents[number];
        if (document) {
            check_flat(turn, graph, document->flat, "root");
            check_counts(progress, graph, document->scene);
        }
    }
    if (progress->subtree) {
        check_flat(turn, graph, progress->subtree, progress->top_id);
    }
    progress->cut += graph->cycles;
    if (!progress->subtree || random_one_in(turn->random, 40)) {
        open_subtree(turn);
    }
}

static void edit_and_compare(const Turn *turn) {
    workbench_edit(turn->bench, turn->ops);
    check_every_flat(turn);
}

static void assert_indices(const Scene *scene) {
    GHashTableIter nodes;
    g_hash_table_iter_init(&nodes, scene->nodes);
    for (void *node; g_hash_table_iter_next(&nodes, &node, NULL);) {
        size_t index = 0;
        CHILD_EACH (link, (Node *)node) {
            assert_ptr_equal(node_child_at(node, index), link);
            assert_int_equal(link_index(link), index++);
        }
        assert_int_equal(node_child_count(node), index);
    }
}

static void edit_and_seldom_compare(const Turn *turn) {
    workbench_edit(turn->bench, turn->ops);
    if (random_one_in(turn->random, 8)) {
        check_every_flat(turn);
        assert_indices(turn->bench->document->scene);
    }
}

// Items and indices are brought up to date only when they are wanted.
static void catches_up_with_edits_that_nobody_saw(void **unused G_GNUC_UNUSED) {
    random_run(SEEDS, EDITS, edit_and_seldom_compare, &(Progress){0});
}

static void assert_many(const char *what, const size_t *counts, size_t count, size_t least) {
    for (size_t i = 0; i < count; i++) {
        if (counts[i] < least) {
            fail_because("%s %zu came only %zu times", what, i, counts[i]);
        }
    }
}

static void matches_a_plain_walk_after_every_edit(void **unused G_GNUC_UNUSED) {
    Progress progress = {0};
    Usage accepted = random_run(SEEDS, EDITS, edit_and_compare, &progress);

    assert_many("node type", accepted.types, NODE_TYPE_COUNT, MANY);
    assert_many("op", accepted.kinds, OP_KIND_COUNT, MANY / 3);
    assert_many("option", accepted.options, OPTION_COUNT, MANY);
    assert_many("sort of part", progress.seen, SEEN_COUNT, 10 * MANY);
    assert_many("posed, cut or overgrown scene",
                (size_t[]){progress.posed, progress.cut, progress.overgrown}, 3, MANY);
}

static void undo_and_compare(const Turn *turn) {
    Edit edit = edit_begin(turn->bench->document->scene);
    if (workbench_apply(turn->bench, &edit, turn->ops)) {
        flat_update(turn->bench->library, CAUSE_EDIT);
    }
    edit_roll_back(&edit);
    flat_update(turn->bench->library, CAUSE_EDIT);
    edit_free(&edit);
    check_every_flat(turn);
    workbench_edit(turn->bench, turn->ops);
}

static void matches_a_plain_walk_after_every_inverse(void **unused G_GNUC_UNUSED) {
    random_run(SEEDS / 3, EDITS, undo_and_compare, &(Progress){0});
}

static void note_telling(void *told) {
    *(bool *)told = true;
}

static void edit_and_listen(const Turn *turn) {
    Progress *progress = turn->data;
    const Document *document = turn->bench->documents[random_below(turn->random, BENCH_SCENES)];
    Flat *flat = (document ? document : turn->bench->document)->flat;
    flat_advance(flat, CLOCK);
    uint64_t generation = flat_generation(flat);
    bool told = false;
    FlatListener listener = {note_telling, &told};
    flat_listen(flat, &listener);
    bool accepted = workbench_edit(turn->bench, turn->ops);
    flat_unlisten(flat, &listener);

    flat_advance(flat, CLOCK);
    assert_true(accepted ? told || flat_generation(flat) == generation : !told);
    progress->told_by_others += told && flat != turn->bench->document->flat;
}

static void listeners_hear_of_every_edit_that_shows_once_posed(void **unused G_GNUC_UNUSED) {
    Progress progress = {0};
    random_run(SEEDS / 3, EDITS, edit_and_listen, &progress);
    assert_true(progress.told_by_others > MANY);
}

static void check_held(void *data) {
    Progress *progress = data;
    if (progress->held.snapshot) {
        comparison_check(&progress->held, progress->seen);
        document_unwatch(progress->document, &progress->watcher);
    }
}

static void edit_under_a_snapshot(const Turn *turn) {
    Progress *progress = turn->data;
    workbench_edit(turn->bench, turn->ops);
    if (random_one_in(turn->random, 10)) {
        check_held(progress);
        Document *document = progress->document = turn->bench->document;
        g_autoptr(PlainGraph) graph = plain_graph_new(turn->bench->library);
        progress->held = comparison_new(document->flat, graph,
                                        &(PlainView){document->scene, document->scene->root});
        progress->watcher = (Watcher){.deleted = check_held, .owner = progress};
        document_watch(document, &progress->watcher);
    }
}

static void a_snapshot_outlasts_later_edits_unchanged(void **unused G_GNUC_UNUSED) {
    Progress progress = {0};
    random_run(SEEDS / 3, EDITS, edit_under_a_snapshot, &progress);
    assert_true(progress.seen[SEEN_PART] > EDITS);
}

static void push_path(NodeRef *ref, const Path *path) {
    if (path) {
        push_path(ref, path->parent);
        list_push(&ref->steps, (Step){g_strdup(path->id), path->place, EVERY_ENTRY});
    }
}

// Never below an inline's child that has the id of its content, since that path means the content.
static const Record *random_record(GRand *random, const Flat *flat) {
    const Record *top = flat_top(flat), *chosen = top;
    g_assert(top);
    size_t count = 0;
    for (const Record *record = top; record; record = record_walk(record, top)) {
        chosen = random_one_in(random, ++count) ? record : chosen;
    }
    for (const Record *step = chosen; step->parent; step = step->parent) {
        const Record *first = step->parent->first_child;
        if (step != first && !first->link->parent && strcmp(first->path.id, step->path.id) == 0) {
            return top;
        }
    }
    return chosen;
}

static Override random_override(GRand *random, const Flat *flat) {
    const Record *record = random_record(random, flat);
    const Scene *scene = record_scene(record);
    const NodeType *type = record->fields->type;
    Override override = {.target.is_path = scene != flat_scene(flat) || random_one_in(random, 2)};
    if (override.target.is_path) {
        push_path(&override.target, record_path(record));
    } else {
        node_ref_push(&override.target, record->path.id);
    }

    g_autoptr(GString) text = g_string_new(NULL);
    random_fields(random, scene, type, random_one_in(random, 2), text);
    Op op = {OP_SET};
    GMutex lock = {0};
    g_auto(RecentArrays) recent = {0};
    assert_true(wire_read_fields(&(WireSource){scene->resources, &lock, .recent = &recent}, type,
                                 (JsonText){g_strdelimit(text->str, "'", '"'), text->len}, &op,
                                 &(Error){0}));
    FieldMask fixed = 0;
    MASK_EACH (index, op.fields->mask | op.unset) {
        fixed |= node_type_field(type, index)->fixed ? FIELD_BIT(index) : 0;
    }
    override.fields = field_set_merge(op.fields, NULL, fixed);
    override.unset = op.unset & ~fixed;
    op_clear(&op);
    return override;
}

static void edit_and_try_overrides(const Turn *turn) {
    workbench_edit(turn->bench, turn->ops);
    Flat *flat = turn->bench->document->flat;
    const Scene *scene = flat_scene(flat);
    Moment moment = random_moment(turn->random);
    Affine eye = random_eye(turn->random);
    flat_advance(flat, moment);
    Overrides overrides = {0};
    for (size_t left = 1 + random_below(turn->random, 4); left > 0; left--) {
        list_push(&overrides, random_override(turn->random, flat));
    }

    g_autoptr(PlainGraph) graph = plain_graph_new(turn->bench->library);
    uint64_t generation = flat_generation(flat), arrangement = flat_arrangement(flat);
    Trial trial = trial_begin(flat, &overrides);
    Comparison during =
        comparison_new(flat, graph, &(PlainView){scene, scene->root, &moment, &eye, &overrides});
    trial_end(&trial);

    comparison_check(&during, ((Progress *)turn->data)->seen);
    compare(turn->data, flat, graph, &(PlainView){scene, scene->root, &moment, &eye});
    assert_int_equal(flat_generation(flat), generation);
    assert_int_equal(flat_arrangement(flat), arrangement);
    if (random_one_in(turn->random, 8)) {
        check_every_flat(turn);
    }
    LIST_EACH (override, &overrides) {
        node_ref_clear(&override->target);
        field_set_release(override->fields);
    }
    list_free(&overrides);
}

static void a_trial_shows_its_overrides_and_leaves_no_trace(void **unused G_GNUC_UNUSED) {
    Progress progress = {0};
    random_run(SEEDS / 2, EDITS, edit_and_try_overrides, &progress);
    assert_true(progress.seen[SEEN_PART] > EDITS);
}

int main(void) {
    const struct CMUnitTest random_flat[] = {
        random_test(matches_a_plain_walk_after_every_edit),
        random_test(matches_a_plain_walk_after_every_inverse),
        random_test(catches_up_with_edits_that_nobody_saw),
        random_test(listeners_hear_of_every_edit_that_shows_once_posed),
        random_test(a_snapshot_outlasts_later_edits_unchanged),
        random_test(a_trial_shows_its_overrides_and_leaves_no_trace),
    };
    return cmocka_run_group_tests(random_flat, NULL, NULL);
}

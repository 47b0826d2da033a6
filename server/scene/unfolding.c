#include "scene/unfolding.h"

#include <inttypes.h>

#include "scene/graph.h"
#include "scene/inline_cycles.h"
#include "scene/library.h"
#include "scene/nodes/inline.h"
#include "scene/nodes/instances.h"

// Far above any limit, and far below overflow.
static const double COUNTLESS = 1e30;

Content unfolding_content(const Scene *scene, const Node *node) {
    const Inlet *inlet = g_hash_table_lookup(scene->inlets, node);
    return inlet ? inlet->shown : (Content){0};
}

static Content look_up(const Library *library, const FieldSet *fields) {
    const char *name = inline_source(fields), *id = field_value(fields, INLINE_NODE)->text;
    id = !id && field_is_set(fields, INLINE_FILES) ? INLINE_MODEL_ID : id;
    Scene *source = name ? library_find(library, name) : NULL;
    Node *node = !source ? NULL : id ? scene_find(source, id) : source->root;
    return node     ? (Content){source, node}
           : source ? (Content){.problem = "there is no such node in it"}
           : name   ? (Content){.problem = "there is no such scene"}
           : id     ? (Content){.problem = "node needs a scene to look in"}
                    : (Content){0};
}

static const Unfolded *tally_of(const Scene *scene, const Node *node) {
    return g_hash_table_lookup(scene->tallies, node);
}

void unfolding_forget(Scene *scene, Node *node) {
    NodeList forgotten = {0};
    if (g_hash_table_remove(scene->tallies, node)) {
        list_push(&forgotten, node);
    }
    while (forgotten.count > 0) {
        const Node *below = list_pop(&forgotten);
        PLACE_EACH (link, below) {
            if (link->parent && g_hash_table_remove(scene->tallies, link->parent)) {
                list_push(&forgotten, link->parent);
            }
        }
    }
    list_free(&forgotten);
}

static void add_times(Unfolded *sum, const Unfolded *part, double records, double visits) {
    sum->records = lesser(COUNTLESS, sum->records + part->records * records);
    sum->visits = lesser(COUNTLESS, sum->visits + part->visits * visits);
    sum->lights = lesser(COUNTLESS, sum->lights + part->lights * visits);
    sum->nesting = MAX(sum->nesting, part->nesting);
    sum->inlining = MAX(sum->inlining, part->inlining);
    sum->height = MAX(sum->height, part->height + 1);
}

static double copies_made_by(const Node *node) {
    return node_type(node) == &TYPE_INSTANCES ? (double)MAX(1, instances_count(node->fields)) : 1;
}

static void add_content(Unfolded *sum, Content *content, double times) {
    Unfolded part = *tally_of(content->scene, content->node);
    if (++part.inlining > LIMIT_NESTING) {
        *content = (Content){.problem = "its inlines nest too deeply"};
    } else {
        add_times(sum, &part, times, times);
    }
}

// Everything below it must have been tallied.
static void tally_one(Scene *scene, Node *node) {
    Unfolded tally = {1, 1, node_type(node) == &TYPE_LIGHT};
    CHILD_EACH (link, node) {
        add_times(&tally, tally_of(scene, link->child), 1, copies_made_by(node));
    }
    tally.nesting += node_type(node) == &TYPE_INSTANCES;
    Inlet *inlet = g_hash_table_lookup(scene->inlets, node);
    if (inlet && inlet->found.node) {
        add_content(&tally, &inlet->found, 1);
    }
    g_hash_table_insert(scene->tallies, node, g_memdup2(&tally, sizeof tally));
}

static const Unfolded *tally(Scene *scene, Node *top) {
    LIST(Descent) way = {0};
    if (!tally_of(scene, top)) {
        list_push(&way, (Descent){scene, top});
    }
    while (way.count > 0) {
        Descent below;
        if (!descent_next(list_last(&way), &below)) {
            Descent done = list_pop(&way);
            tally_one(done.scene, done.node);
        } else if (!tally_of(below.scene, below.node)) {
            list_push(&way, below);
        }
    }
    list_free(&way);
    return tally_of(scene, top);
}

// Each path to such a node adds what the node holds beyond a plain group's share.
static void add_multiplier(Unfolded *total, Scene *scene, Node *node, bool *measured) {
    const Unfolded *own = tally(scene, node);
    if (node->paths == 0) {
        return;
    }
    total->nesting = MAX(total->nesting, own->nesting);
    Inlet *inlet = g_hash_table_lookup(scene->inlets, node);
    if (inlet && inlet->found.node) {
        add_content(total, &inlet->found, (double)node->paths);
    }
    if (copies_made_by(node) > 1) {
        // Its tally is itself and so many copies of its children.
        Unfolded copy = {0, (own->visits - 1) / copies_made_by(node),
                         own->lights / copies_made_by(node)};
        add_times(total, &copy, 0, (double)node->paths * (copies_made_by(node) - 1));
    }
    if (node->depth + own->height > scene->limits->depth && !*measured) {
        graph_measure_depths(scene);
        *measured = true;
    }
    total->height = MAX(total->height, node->depth + own->height);
}

static bool fits(const Unfolded *size, const Limits *limits, Error *error) {
    if (size->visits > (double)limits->paths) {
        return fail(error, ERROR_LIMIT,
                    "with its entries and inlines, the scene would have over %" PRIu64
                    " paths (the limit paths)",
                    limits->paths);
    }
    if (size->lights > LIMIT_LIGHTS) {
        return fail(error, ERROR_LIMIT,
                    "with its entries and inlines, the scene would have over %d lights",
                    LIMIT_LIGHTS);
    }
    if (size->height > limits->depth) {
        return fail(error, ERROR_LIMIT,
                    "counting any inlines, it would be over %" PRIu64 " deep (the limit depth)",
                    limits->depth);
    }
    return size->nesting <= LIMIT_NESTING ||
           fail(error, ERROR_LIMIT, "instances nodes may nest %d deep", LIMIT_NESTING);
}

// Also counts the memory of the paths that inlines add.
static bool finds_room(Scene *scene, Error *error) {
    Resources *resources = scene->resources;
    resources_account(resources, -(int64_t)scene->inlined_bytes);
    double bytes = (scene->unfolded.records - (double)scene->paths) * BYTES_A_PATH;
    bool ok = fits(&scene->unfolded, scene->limits, error) &&
              (bytes <= (double)scene->inlined_bytes ||
               resources_have_room(resources, (size_t)bytes, error));
    scene->inlined_bytes = ok ? (size_t)bytes : 0;
    resources_account(resources, (int64_t)scene->inlined_bytes);
    return ok;
}

static void total_up(Scene *scene) {
    scene->unfolded =
        (Unfolded){(double)scene->paths, (double)scene->paths, (double)scene->light_paths};
    bool measured = false;
    GHashTableIter nodes;
    g_hash_table_iter_init(&nodes, scene->multipliers);
    for (void *node; g_hash_table_iter_next(&nodes, &node, NULL);) {
        add_multiplier(&scene->unfolded, scene, node, &measured);
    }
    Error problem;
    g_clear_pointer(&scene->overgrown, g_free);
    if (!finds_room(scene, &problem)) {
        scene->overgrown = g_memdup2(&problem, sizeof problem);
    }
    g_hash_table_iter_init(&nodes, scene->inlets);
    for (void *node, *value; g_hash_table_iter_next(&nodes, &node, &value);) {
        Inlet *inlet = value;
        const Node *shown_before = inlet->shown.node;
        inlet->shown = scene->overgrown && inlet->found.node
                           ? (Content){.problem = "the inlines would take the scene past a limit"}
                           : inlet->found;
        if (inlet->shown.node != shown_before) {
            graph_note_change(scene, node);
        }
    }
}

static SceneList scene_and_hosts(Scene *scene) {
    SceneList scenes = {0};
    list_push(&scenes, scene);
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    g_hash_table_add(listed, scene);
    for (size_t i = 0; i < scenes.count; i++) {
        GHashTable *hosts = library_hosts_of(scene->library, scenes.items[i]->name);
        if (!hosts) {
            continue;
        }
        TABLE_EACH (host, hosts) {
            if (g_hash_table_add(listed, host)) {
                list_push(&scenes, host);
            }
        }
    }
    return scenes;
}

static void find_contents(Scene *scene) {
    GHashTableIter inlets;
    g_hash_table_iter_init(&inlets, scene->inlets);
    for (void *node, *value; g_hash_table_iter_next(&inlets, &node, &value);) {
        Inlet *inlet = value;
        const Node *before = inlet->found.node;
        inlet->found = look_up(scene->library, ((Node *)node)->fields);
        if (inlet->found.node != before) {
            unfolding_forget(scene, node);
        }
    }
}

// Carries what was forgotten in a content up through its inlines. False if there was nothing.
static bool forget_through_inlines(Scene *scene) {
    bool forgot = false;
    GHashTableIter inlets;
    g_hash_table_iter_init(&inlets, scene->inlets);
    for (void *node, *inlet; g_hash_table_iter_next(&inlets, &node, &inlet);) {
        const Content *found = &((Inlet *)inlet)->found;
        if (found->node && !tally_of(found->scene, found->node) && tally_of(scene, node)) {
            unfolding_forget(scene, node);
            forgot = true;
        }
    }
    return forgot;
}

void unfolding_update(Scene *scene) {
    scene->restructured = false;
    SceneList scenes = scene_and_hosts(scene);
    LIST_EACH (each, &scenes) {
        graph_touch(*each);
        find_contents(*each);
    }
    for (bool spreading = true; spreading;) {
        spreading = false;
        LIST_EACH (each, &scenes) {
            spreading |= forget_through_inlines(*each);
        }
    }
    inline_cycles_cut(&scenes);
    LIST_EACH (each, &scenes) {
        total_up(*each);
    }
    list_free(&scenes);
}

bool unfolding_check(const Scene *scene, const Unfolded *before, Error *error) {
    const Unfolded *now = &scene->unfolded;
    // With its inlines gone it could still be too large, if its own entries have grown.
    bool grew = now->visits > before->visits || now->records > before->records ||
                now->lights > before->lights || now->nesting > before->nesting ||
                now->height > before->height;
    if (scene->overgrown && (grew || scene->type_counts[TYPE_INSTANCES_NUMBER] > 0)) {
        *error = *scene->overgrown;
        return false;
    }
    return true;
}

bool unfolding_check_subtree(Scene *scene, Node *top, Error *error) {
    if (top->paths > 0) {
        return true;
    }
    const Unfolded *size = tally(scene, top);
    return fits(size, scene->limits, error) &&
           resources_have_room(scene->resources, (size_t)size->records * BYTES_A_PATH, error);
}

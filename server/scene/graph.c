#include "scene/graph.h"

#include <inttypes.h>
#include <string.h>

#include "scene/library.h"
#include "scene/nodes/inline.h"
#include "scene/nodes/root.h"
#include "scene/references.h"
#include "scene/rule.h"
#include "scene/unfolding.h"

void graph_touch(Scene *scene) {
    scene->at_rest = false;
    if (!scene->touched) {
        scene->touched = true;
        list_push(&scene->library->touched, scene);
    }
}

void graph_note_change(Scene *scene, Node *node) {
    graph_touch(scene);
    if (!node->changed) {
        node->changed = true;
        list_push(&scene->changes.nodes, node);
    }
}

void graph_spread_changes(Scene *scene) {
    // A node that comes to name one that was dealt with earlier has changed anyway.
    SceneChanges *changes = &scene->changes;
    while (g_hash_table_size(scene->referrers) > 0 && changes->spread < changes->nodes.count) {
        GHashTable *set =
            g_hash_table_lookup(scene->referrers, changes->nodes.items[changes->spread++]->id);
        if (!set) {
            continue;
        }
        TABLE_EACH (referrer, set) {
            graph_note_change(scene, referrer);
        }
    }
}

typedef struct {
    Scene *scene;
    Node *node;
    bool refers;
} Referrer;

static void track_reference(void *data, const char *target) {
    const Referrer *referrer = data;
    GHashTable *referrers = referrer->scene->referrers;
    GHashTable *set = g_hash_table_lookup(referrers, target);
    if (!set && referrer->refers) {
        set = g_hash_table_new(NULL, NULL);
        g_hash_table_insert(referrers, g_strdup(target), set);
    }
    if (referrer->refers) {
        g_hash_table_add(set, referrer->node);
    } else if (set && g_hash_table_remove(set, referrer->node) && g_hash_table_size(set) == 0) {
        g_hash_table_remove(referrers, target);
    }
}

// Enters what follows from the node's fields in the scene's tables, or with -1 takes it out.
static void track_fields(Scene *scene, Node *node, int change) {
    references_each(node_shown_fields(node), track_reference, &(Referrer){scene, node, change > 0});
    if (node_type(node) == &TYPE_INLINE && inline_source(node->fields)) {
        library_count_inline(scene, inline_source(node->fields), change);
    }
}

// The set that holds the nodes of its type, or NULL.
static GHashTable *roll_for(const Scene *scene, const NodeType *type) {
    return type == &TYPE_ANIMATION                           ? scene->animations
           : type == &TYPE_INLINE || type == &TYPE_INSTANCES ? scene->multipliers
                                                             : NULL;
}

Node *graph_create(Scene *scene, char *id, FieldSet *fields) {
    Node *node = g_new(Node, 1);
    *node = (Node){.id = g_ref_string_acquire(id), .fields = field_set_retain(fields)};
    g_hash_table_add(scene->nodes, node);
    scene->type_counts[node_type_number(fields->type)]++;
    if (roll_for(scene, fields->type)) {
        g_hash_table_add(roll_for(scene, fields->type), node);
    }
    if (fields->type == &TYPE_INLINE) {
        g_hash_table_insert(scene->inlets, node, g_new0(Inlet, 1));
    }
    track_fields(scene, node, 1);
    scene->restructured = true;
    graph_note_change(scene, node);
    return node;
}

void graph_destroy(Scene *scene, Node *node) {
    unfolding_forget(scene, node);
    graph_pose(scene, node, NULL);
    track_fields(scene, node, -1);
    if (roll_for(scene, node_type(node))) {
        g_hash_table_remove(roll_for(scene, node_type(node)), node);
        g_hash_table_remove(scene->inlets, node);
    }
    scene->type_counts[node_type_number(node_type(node))]--;
    g_hash_table_remove(scene->nodes, node);
    node->destroyed = true;
    list_push(&scene->destroyed, node);
    scene->restructured = true;
    graph_note_change(scene, node);
}

// Inlined models are turned to the scene's up axis.
static void note_inlines(Scene *scene) {
    GHashTableIter inlets;
    g_hash_table_iter_init(&inlets, scene->inlets);
    for (void *node; g_hash_table_iter_next(&inlets, &node, NULL);) {
        graph_note_change(scene, node);
    }
}

static void count_leak(const Link *link, const FieldSet *fields, int change) {
    if (link->parent && restore_in_force(fields) == RESTORE_NONE) {
        link->parent->leaking += (uint32_t)change;
    }
}

void graph_set_fields(Scene *scene, Node *node, FieldSet *fields) {
    if (roll_for(scene, fields->type) == scene->multipliers) {
        if (field_set_differences(node->fields, fields) & OWN_FIELDS) {
            scene->restructured = true;
            unfolding_forget(scene, node);
        }
    } else if (node == scene->root &&
               field_set_differences(node->fields, fields) & FIELD_BIT(ROOT_UP)) {
        note_inlines(scene);
    }
    if (restore_in_force(node->fields) != restore_in_force(fields)) {
        PLACE_EACH (link, node) {
            count_leak(link, node->fields, -1);
            count_leak(link, fields, 1);
        }
    }
    graph_pose(scene, node, NULL);
    track_fields(scene, node, -1);
    field_set_release(node->fields);
    node->fields = field_set_retain(fields);
    track_fields(scene, node, 1);
    graph_note_change(scene, node);
}

void graph_pose(Scene *scene, Node *node, FieldSet *fields) {
    if (node->posed == fields ||
        (node->posed && fields && !field_set_differences(node->posed, fields))) {
        return;
    }
    track_fields(scene, node, -1);
    field_set_retain(fields);
    field_set_release(node->posed);
    node->posed = fields;
    track_fields(scene, node, 1);
    if (fields) {
        g_hash_table_add(scene->posed, node);
    } else {
        g_hash_table_remove(scene->posed, node);
    }
    graph_note_change(scene, node);
}

// Saturates well below overflow, and well above any limit.
static uint64_t add_paths(uint64_t a, uint64_t b) {
    return MIN(a + b, UINT64_C(1) << 60);
}

// Lists the subtree, with each node's `carried` the number of paths that reach it when `paths`
// reach the top.
static NodeList carry_paths(Scene *scene, Node *top, uint64_t paths) {
    NodeList nodes = scene_subtree(scene, top);
    LIST_EACH (node, &nodes) {
        (*node)->carried = *node == top ? paths : 0;
    }
    LIST_EACH (node, &nodes) {
        CHILD_EACH (link, *node) {
            link->child->carried = add_paths(link->child->carried, (*node)->carried);
        }
    }
    return nodes;
}

// Sets each node's `carried` to the longest way down to it, when the top stands at `depth`.
static uint64_t carry_depths(const NodeList *nodes, uint64_t depth) {
    uint64_t deepest = depth;
    LIST_EACH (node, nodes) {
        (*node)->carried = depth;
    }
    LIST_EACH (node, nodes) {
        deepest = MAX(deepest, (*node)->carried);
        CHILD_EACH (link, *node) {
            link->child->carried = MAX(link->child->carried, (*node)->carried + 1);
        }
    }
    return deepest;
}

static void count_paths(Scene *scene, const Link *link, bool linked) {
    scene->restructured = true;
    unfolding_forget(scene, link->parent);
    graph_touch(scene);
    if (link->parent->paths == 0) {
        return;
    }
    NodeList nodes = carry_paths(scene, link->child, link->parent->paths);
    LIST_EACH (node, &nodes) {
        uint64_t change = linked ? (*node)->carried : -(*node)->carried;
        (*node)->paths += change;
        (*node)->depth = (*node)->paths ? (*node)->depth : 0;
        scene->paths += change;
        resources_account(scene->resources, (int64_t)change * BYTES_A_PATH);
        scene->light_paths += node_type(*node) == &TYPE_LIGHT ? change : 0;
    }
    if (linked) {
        carry_depths(&nodes, link->parent->depth + 1);
        LIST_EACH (node, &nodes) {
            (*node)->depth = (uint32_t)MAX((*node)->depth, (*node)->carried);
        }
    }
    list_free(&nodes);
}

static void note_shift(Children *siblings) {
    siblings->shifted = true;
    siblings->searches = 0;
}

Link *graph_link(Scene *scene, Node *parent, Node *child, size_t index, uint32_t place) {
    if (!parent->children) {
        parent->children = g_memdup2(&(Children){g_sequence_new(NULL)}, sizeof(Children));
    }
    Children *siblings = parent->children;
    Link *next = node_child_at(parent, index);
    Link *link = child->spare_link.child ? g_new(Link, 1) : &child->spare_link;
    *link = (Link){
        .parent = parent,
        .child = child,
        .position = next ? g_sequence_insert_before(next->position, link)
                         : g_sequence_append(siblings->links, link),
        .place = place,
        .slot = scene->free_slots.count ? list_pop(&scene->free_slots) : scene->slot_count++,
        .index = (uint32_t)index,
    };
    siblings->count++;
    if (next) {
        note_shift(siblings);
    } else {
        siblings->last = link;
    }
    links_insert(&child->links, link);
    count_paths(scene, link, true);
    count_leak(link, child->fields, 1);
    list_push(&scene->changes.links, (LinkChange){true, link});
    return link;
}

void graph_unlink(Scene *scene, Link *link) {
    count_paths(scene, link, false);
    Node *child = link->child;
    count_leak(link, child->fields, -1);
    links_remove(&child->links, link);
    Children *siblings = link->parent->children;
    siblings->count--;
    if (link == siblings->last) {
        siblings->last = link_previous(link);
    } else {
        note_shift(siblings);
    }
    g_clear_pointer(&link->position, g_sequence_remove);
    list_push(&scene->changes.links, (LinkChange){false, link});
}

// One end of a search, which goes on a link at a time.
typedef struct {
    bool upward;
    uint64_t mark;
    LIST(const Link *) ahead;
} Front;

static void front_enter(Front *front, Node *node) {
    node->mark = front->mark;
    const Link *first = front->upward ? node_first_place(node) : node_child_at(node, 0);
    if (first && first->parent) {
        list_push(&front->ahead, first);
    }
}

// Returns whether it has met the other.
static bool front_advance(Front *front, const Front *other) {
    const Link *link = list_pop(&front->ahead);
    const Link *next = front->upward ? link_next_place(link) : link_next(link);
    if (next) {
        list_push(&front->ahead, next);
    }
    Node *node = front->upward ? link->parent : link->child;
    if (node->mark == other->mark) {
        return true;
    }
    if (node->mark != front->mark) {
        front_enter(front, node);
    }
    return false;
}

// It searches from both ends in step, since either may lead far.
static bool is_at_or_above(Scene *scene, Node *upper, Node *lower) {
    if (upper == lower || node_child_count(upper) == 0) {
        return upper == lower;
    }
    Front down = {false, ++scene->last_mark}, up = {true, ++scene->last_mark};
    front_enter(&down, upper);
    front_enter(&up, lower);
    bool met = false;
    while (!met && down.ahead.count > 0 && up.ahead.count > 0) {
        met = front_advance(&down, &up) || front_advance(&up, &down);
    }
    list_free(&down.ahead);
    list_free(&up.ahead);
    return met;
}

void graph_measure_depths(Scene *scene) {
    NodeList nodes = scene_subtree(scene, scene->root);
    carry_depths(&nodes, 0);
    LIST_EACH (node, &nodes) {
        (*node)->depth = (uint32_t)(*node)->carried;
    }
    list_free(&nodes);
}

bool graph_check_link(Scene *scene, Node *parent, Node *child, Error *error) {
    if (is_at_or_above(scene, child, parent)) {
        return fail(error, ERROR_CYCLE, "putting '%s' under '%s' would make it its own ancestor",
                    child->id, parent->id);
    }
    if (parent->paths == 0) {
        return true;
    }
    NodeList nodes = carry_paths(scene, child, parent->paths);
    uint64_t paths = scene->paths, lights = scene->light_paths;
    LIST_EACH (node, &nodes) {
        paths = add_paths(paths, (*node)->carried);
        lights = add_paths(lights, node_type(*node) == &TYPE_LIGHT ? (*node)->carried : 0);
    }
    uint64_t height = carry_depths(&nodes, 1);
    list_free(&nodes);

    const Limits *limits = scene->limits;
    if (paths > limits->paths) {
        return fail(error, ERROR_LIMIT,
                    "the scene would have over %" PRIu64 " paths from its root (the limit paths)",
                    limits->paths);
    }
    if (!resources_have_room(scene->resources, (paths - scene->paths) * BYTES_A_PATH, error)) {
        return false;
    }
    if (lights > LIMIT_LIGHTS) {
        return fail(error, ERROR_LIMIT, "the scene would have over %d lights", LIMIT_LIGHTS);
    }
    if (parent->depth + height > limits->depth) {
        graph_measure_depths(scene);
    }
    return parent->depth + height <= limits->depth ||
           fail(error, ERROR_LIMIT, "the scene would be over %" PRIu64 " deep (the limit depth)",
                limits->depth);
}

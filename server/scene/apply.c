#include "scene/apply.h"

#include <inttypes.h>

#include "scene/animation.h"
#include "scene/graph.h"
#include "scene/keep_world.h"
#include "scene/references.h"

static Node *need(const Edit *edit, const char *id, const char *key, Error *error) {
    Node *node = scene_need(edit->scene, id, error);
    if (!node) {
        error_set_field(error, key);
    }
    return node;
}

static Node *need_below_root(const Edit *edit, const char *id, Error *error) {
    Node *node = need(edit, id, "id", error);
    if (node == edit->scene->root) {
        (void)fail_field(error, "id", "the root cannot be placed, copied, replaced or removed");
        return NULL;
    }
    return node;
}

static void note(const Edit *edit, OpList *list, Op op) {
    if (!edit->unrecorded) {
        op_list_push(list, op);
    }
}

static void check_later(Edit *edit, Node *node) {
    if (node_type(node)->check || node_type(node)->demand) {
        list_push(&edit->checks, (PendingCheck){node, edit->ids.count});
    }
}

// The shapes of a detached subtree have had no meshes so far.
static void check_if_attached(Edit *edit, Node *top, const Node *parent) {
    if (edit->restoring || top->paths > 0 || parent->paths == 0) {
        return;
    }
    NodeList nodes = scene_subtree(edit->scene, top);
    LIST_EACH (node, &nodes) {
        if ((*node)->paths == 0 && node_type(*node)->demand) {
            check_later(edit, *node);
        }
    }
    list_free(&nodes);
}

static Node *create(Edit *edit, char *id, FieldSet *fields, const char *key, Error *error) {
    Scene *scene = edit->scene;
    if (scene_find(scene, id)) {
        error_set(error, ERROR_ALREADY_EXISTS, "there is already a node '%s'; choose another id",
                  id);
        error_set_field(error, key);
        return NULL;
    }
    if (!edit->restoring && g_hash_table_size(scene->nodes) >= scene->limits->nodes) {
        error_set(error, ERROR_LIMIT, "a scene may have %" PRIu64 " nodes (the limit nodes)",
                  scene->limits->nodes);
        return NULL;
    }
    note(edit, &edit->inverse, (Op){OP_REMOVE, id});
    return graph_create(scene, id, fields);
}

// Links at the op's index and place, or by default last and with the next number.
static Link *place(Edit *edit, Node *parent, Node *child, const Op *op, Error *error) {
    size_t count = node_child_count(parent);
    if (op->has_index && op->index > count) {
        (void)fail_field(error, "index", "index is %zu, but '%s' has %zu children", op->index,
                         parent->id, count);
        return NULL;
    }
    const Link *taken = node_link_under(child, parent, op->place);
    if (taken && op->place) {
        error_set(error, ERROR_ALREADY_EXISTS, "'%s' already has place %u under '%s'", child->id,
                  op->place, parent->id);
        return NULL;
    }
    if (!edit->restoring && !graph_check_link(edit->scene, parent, child, error)) {
        return NULL;
    }
    uint32_t number = op->place ? op->place : taken ? taken->place + 1 : 1;
    return graph_link(edit->scene, parent, child, op->has_index ? op->index : count, number);
}

static bool link_node(Edit *edit, Node *parent, Node *child, const Op *op, Error *error) {
    Link *link = place(edit, parent, child, op, error);
    if (link) {
        note(edit, &edit->resolved, op_for_link(OP_LINK, link));
        note(edit, &edit->inverse, op_for_link(OP_UNLINK, link));
    }
    return link != NULL;
}

static void take_away(Edit *edit, Link *link) {
    note(edit, &edit->inverse, op_for_link(OP_LINK, link));
    graph_unlink(edit->scene, link);
}

// By the time of an undo, others may have added or removed earlier siblings.
static void take_from_siblings(Edit *edit, Link *link) {
    const Link *previous = link_previous(link);
    Op back = op_for_link(OP_LINK, link);
    back.after = previous ? previous->child->id : NULL;
    note(edit, &edit->inverse, back);
    graph_unlink(edit->scene, link);
}

static void unlink_node(Edit *edit, Link *link) {
    note(edit, &edit->resolved, op_for_link(OP_UNLINK, link));
    take_from_siblings(edit, link);
}

static void destroy_subtree(Edit *edit, Node *top) {
    while (top->links.count > 0) {
        take_from_siblings(edit, node_last_place(top));
    }
    NodeList orphans = {0};
    list_push(&orphans, top);
    while (orphans.count > 0) {
        Node *node = list_pop(&orphans);
        for (size_t count = node_child_count(node); count > 0; count--) {
            Link *link = node_child_at(node, count - 1);
            take_away(edit, link);
            if (link->child->links.count == 0) {
                list_push(&orphans, link->child);
            }
        }
        note(edit, &edit->inverse,
             (Op){OP_ADD, node->id, .fields = node->fields, .detached = true});
        graph_destroy(edit->scene, node);
    }
    list_free(&orphans);
}

static Node *remove_node(Edit *edit, const char *id, Error *error) {
    Node *node = need_below_root(edit, id, error);
    if (node) {
        note(edit, &edit->resolved, (Op){OP_REMOVE, node->id});
        destroy_subtree(edit, node);
    }
    return node;
}

// A new reference to the op's fields, with those that the server adds. `before` is NULL in `add`.
static FieldSet *stamped(const Edit *edit, const FieldSet *before, const Op *op) {
    const NodeType *type = op->fields->type;
    if (!type->stamp || edit->restoring) {
        return field_set_retain(op->fields);
    }
    g_autoptr(FieldSet) after =
        field_set_merge(before ? before : op->fields, op->fields, op->unset);
    g_autoptr(FieldSet) added =
        type->stamp(before, after, op->fields->mask | op->unset, scene_clock());
    return field_set_merge(op->fields, added, 0);
}

static Node *apply_add(Edit *edit, const Op *op, Error *error) {
    g_autoptr(FieldSet) fields = stamped(edit, NULL, op);
    Scene *scene = edit->scene;
    const char *parent_id = op->parent ? op->parent : scene->root->id;
    Op resolved = {OP_ADD, .fields = fields, .detached = op->detached, .index = op->index,
                   .has_index = op->has_index};
    const Node *old = op->replace && op->id ? scene_find(scene, op->id) : NULL;
    if (old) {
        // Keeping its position keeps the state that reaches it.
        const Node *parent = op->detached ? NULL : scene_find(scene, parent_id);
        const Link *link = parent && old->links.count == 1 ? node_link_under(old, parent, 0) : NULL;
        if (link && !op->has_index) {
            resolved.has_index = true;
            resolved.index = link_index(link);
        }
        if (!remove_node(edit, op->id, error)) {
            return NULL;
        }
    }
    Node *parent = op->detached ? NULL : need(edit, parent_id, "parent", error);
    if (!parent && !op->detached) {
        return NULL;
    }
    g_autoptr(GRefString) id =
        op->id ? g_ref_string_acquire(op->id) : scene_fresh_id(scene, op->fields->type->name);
    Node *node = create(edit, id, fields, "id", error);
    const Link *link = node && parent ? place(edit, parent, node, &resolved, error) : NULL;
    if (!node || (parent && !link)) {
        return NULL;
    }
    resolved.id = id;
    resolved.parent = parent ? parent->id : NULL;
    resolved.has_index = link != NULL;
    resolved.index = link ? link_index(link) : 0;
    note(edit, &edit->resolved, resolved);
    check_later(edit, node);
    return node;
}

static void change_fields(Edit *edit, Node *node, const FieldSet *changes, FieldMask unset) {
    g_assert(changes->type == node_type(node));
    FieldMask named = changes->mask | unset;
    g_autoptr(FieldSet) before = field_set_merge(node->fields, NULL, ~named);
    g_autoptr(FieldSet) after = field_set_merge(node->fields, changes, unset);
    note(edit, &edit->inverse,
         (Op){OP_SET, node->id, .fields = before, .unset = named & ~before->mask});
    graph_set_fields(edit->scene, node, after);
}

static void set_fields(Edit *edit, Node *node, FieldSet *changes, FieldMask unset) {
    unset &= ~changes->mask;
    note(edit, &edit->resolved, (Op){OP_SET, node->id, .fields = changes, .unset = unset});
    change_fields(edit, node, changes, unset);
    check_later(edit, node);
}

static Node *apply_set(Edit *edit, const Op *op, Error *error) {
    Node *node = op->found ? op->found : need(edit, op->id, "id", error);
    if (node) {
        g_autoptr(FieldSet) changes = stamped(edit, node->fields, op);
        set_fields(edit, node, changes, op->unset);
    }
    return node;
}

static Draft *draft_for(Edit *edit, Node *node, const Op *op, Error *error) {
    LIST_EACH (draft, &edit->drafts) {
        if (draft->index == splice_field(op)) {
            return draft;
        }
    }
    Draft draft;
    if (!draft_begin(&draft, node->fields, op, error)) {
        return NULL;
    }
    edit->spliced = node;
    list_push(&edit->drafts, draft);
    return list_last(&edit->drafts);
}

// Subscribers get the splice, which is small. The inverse sets the old array, which is exact.
static Node *apply_splice(Edit *edit, const Op *op, Error *error) {
    Node *node = need(edit, op->id, "id", error);
    Draft *draft = node ? draft_for(edit, node, op, error) : NULL;
    Op resolved = *op;
    if (!draft || !draft_splice(draft, op, &resolved.remove, error)) {
        return NULL;
    }
    resolved.has_remove = true;
    note(edit, &edit->resolved, resolved);
    check_later(edit, node);
    return node;
}

bool apply_drafts(Edit *edit, Error *error) {
    Node *node = g_steal_pointer(&edit->spliced);
    while (edit->drafts.count > 0) {
        Draft draft = list_pop(&edit->drafts);
        g_autoptr(FieldSet) changes =
            draft_finish(&draft, node_type(node), edit->scene->resources, error);
        Op back;
        if (changes && !edit->restoring &&
            draft_way_back(&draft, node->fields, edit->scene->resources, &back)) {
            back.id = g_ref_string_acquire(node->id);
            list_push(&edit->shortcuts, (Shortcut){edit->inverse.count, back});
        }
        draft_clear(&draft);
        if (!changes) {
            return false;
        }
        change_fields(edit, node, changes, 0);
    }
    return true;
}

// Of a sibling's several places, the one at the index is meant if there is one.
static Op placed_after_sibling(const Scene *scene, const Node *parent, Op op) {
    const Node *sibling = op.after ? scene_find(scene, op.after) : NULL;
    const Link *link = sibling ? node_link_under(sibling, parent, 0) : NULL;
    const Link *at_index = link && op.index > 0 ? node_child_at(parent, op.index - 1) : NULL;
    if (link && !(at_index && at_index->child == sibling)) {
        op.index = link_index(link) + 1;
        op.has_index = true;
    }
    return op;
}

static Node *apply_link(Edit *edit, const Op *op, Error *error) {
    Node *node = need_below_root(edit, op->id, error);
    Node *parent = node ? need(edit, op->parent, "parent", error) : NULL;
    if (!parent) {
        return NULL;
    }
    check_if_attached(edit, node, parent);
    Op placed = placed_after_sibling(edit->scene, parent, *op);
    return link_node(edit, parent, node, &placed, error) ? node : NULL;
}

static Link *need_link(const Node *node, const Node *parent, const Op *op, Error *error) {
    Link *link =
        op->has_index ? node_child_at(parent, op->index) : node_link_under(node, parent, op->place);
    if (!link || link->child != node || (op->place && link->place != op->place)) {
        error_set(error, ERROR_NOT_FOUND, "'%s' is not a child of '%s'%s", node->id, parent->id,
                  op->has_index || op->place ? " at that index or place" : "");
        return NULL;
    }
    return link;
}

static Node *apply_unlink(Edit *edit, const Op *op, Error *error) {
    Node *node = need_below_root(edit, op->id, error);
    Node *parent = node ? need(edit, op->parent, "parent", error) : NULL;
    Link *link = parent ? need_link(node, parent, op, error) : NULL;
    if (!link) {
        return NULL;
    }
    unlink_node(edit, link);
    return node;
}

// The node has been moved from where it `stood`.
static bool keep_world(Edit *edit, Node *node, const Standing *stood, GHashTable *poses,
                       Error *error) {
    Standing stands = standing_of(edit->scene, node_first_place(node), poses);
    if (stood->top == stands.top && node->links.count == 1 &&
        affine_equal(&stood->matrix, &stands.matrix)) {
        return true;
    }
    FieldMask unset = 0;
    g_autoptr(FieldSet) changes = keep_world_fields(node, stood, &stands, &unset, error);
    if (changes) {
        set_fields(edit, node, changes, unset);
    }
    return changes != NULL;
}

static Node *apply_move(Edit *edit, const Op *op, Error *error) {
    Node *node = need_below_root(edit, op->id, error);
    Node *parent = node ? need(edit, op->parent, "parent", error) : NULL;
    if (!parent) {
        return NULL;
    }
    check_if_attached(edit, node, parent);
    Op placement = {.index = op->index, .has_index = op->has_index};
    g_autoptr(GHashTable) poses =
        op->keep_world ? animation_poses(edit->scene, moment_now(), &(bool){0}) : NULL;
    // A detached node is taken to stand under the root.
    Standing stood = {edit->scene->root, AFFINE_IDENTITY};
    if (op->from || node->links.count > 0) {
        Node *from =
            op->from ? need(edit, op->from, "from", error) : node_first_place(node)->parent;
        Link *link = from ? need_link(node, from, &(Op){.place = op->place}, error) : NULL;
        if (!link) {
            return NULL;
        }
        if (!op->from && !node_only_parent(node)) {
            (void)fail_field(error, "from", "'%s' has several parents; say which with from",
                             node->id);
            return NULL;
        }
        placement.place = from == parent ? link->place : 0;
        stood = op->keep_world ? standing_of(edit->scene, link, poses) : stood;
        unlink_node(edit, link);
    }
    bool ok = link_node(edit, parent, node, &placement, error) &&
              (!op->keep_world || keep_world(edit, node, &stood, poses, error));
    return ok ? node : NULL;
}

// Makes a detached copy, so that a node can be copied into its own subtree.
static bool copy_subtree(Edit *edit, Node *top, char *top_id, Error *error) {
    Scene *scene = edit->scene;
    NodeList originals = scene_subtree(scene, top);
    g_autoptr(GHashTable) ids = scene_name_copies(scene, &originals, top_id);
    bool ok = true;
    for (size_t i = 0; ok && i < originals.count; i++) {
        Op add = {OP_ADD, g_hash_table_lookup(ids, originals.items[i]->id), .detached = true,
                  .fields = references_redirect(originals.items[i]->fields, ids)};
        Node *copy = create(edit, add.id, add.fields, "as", error);
        ok = copy != NULL;
        if (ok) {
            check_later(edit, copy);
        }
        note(edit, &edit->resolved, add);
        field_set_release(add.fields);
    }
    for (size_t i = 0; ok && i < originals.count; i++) {
        Node *parent = scene_find(scene, g_hash_table_lookup(ids, originals.items[i]->id));
        CHILD_EACH (link, originals.items[i]) {
            Node *child = scene_find(scene, g_hash_table_lookup(ids, link->child->id));
            ok = ok && link_node(edit, parent, child, &(Op){.place = link->place}, error);
        }
    }
    list_free(&originals);
    return ok;
}

static Node *apply_copy(Edit *edit, const Op *op, Error *error) {
    Scene *scene = edit->scene;
    Node *original = need_below_root(edit, op->id, error);
    if (!original) {
        return NULL;
    }
    Node *beside = node_only_parent(original);
    Node *parent = op->parent ? need(edit, op->parent, "parent", error)
                   : beside   ? beside
                              : scene->root;
    g_autoptr(GRefString) id =
        op->as ? g_ref_string_acquire(op->as) : scene_fresh_id(scene, node_type(original)->name);
    if (!parent || !copy_subtree(edit, original, id, error)) {
        return NULL;
    }
    Node *copy = scene_find(scene, id);
    return op->detached || link_node(edit, parent, copy, op, error) ? copy : NULL;
}

static void apply_clear(Edit *edit) {
    Scene *scene = edit->scene;
    note(edit, &edit->resolved, (Op){OP_CLEAR});
    for (size_t count = node_child_count(scene->root); count > 0; count--) {
        take_away(edit, node_child_at(scene->root, count - 1));
    }
    g_autoptr(GList) nodes = g_hash_table_get_values(scene->nodes);
    for (GList *entry = nodes; entry; entry = entry->next) {
        Node *node = entry->data;
        if (node->links.count == 0 && !node->destroyed) {
            destroy_subtree(edit, node);
        }
    }
}

bool apply_op(Edit *edit, const Op *op, char **id, Error *error) {
    static Node *(*const APPLY[])(Edit *, const Op *, Error *) = {
        [OP_ADD] = apply_add,       [OP_SET] = apply_set,   [OP_LINK] = apply_link,
        [OP_UNLINK] = apply_unlink, [OP_MOVE] = apply_move, [OP_COPY] = apply_copy,
        [OP_SPLICE] = apply_splice,
    };
    *id = op->id;
    if (op->kind == OP_CLEAR) {
        apply_clear(edit);
        return true;
    }
    if (op->missing_ok && !scene_find(edit->scene, op->id)) {
        return true;
    }
    const Node *node =
        op->kind == OP_REMOVE ? remove_node(edit, op->id, error) : APPLY[op->kind](edit, op, error);
    *id = node ? node->id : NULL;
    return node != NULL;
}

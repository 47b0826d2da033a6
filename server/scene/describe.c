#include "scene/describe.h"

#include <stdlib.h>
#include <string.h>

#include "scene/references.h"

typedef struct {
    Scene *scene;
    uint64_t mark; // of the nodes that have been added
    OpList ops;
} Description;

static void add_node(Description *description, Node *node, const Node *parent) {
    node->mark = description->mark;
    op_list_push(&description->ops, (Op){OP_ADD, node->id, parent ? parent->id : NULL,
                                         .fields = node->fields, .detached = !parent});
}

// Depth first, so that each parent gets its children in order.
static void add_descendants(Description *description, const Node *top) {
    LIST(const Link *) ahead = {0};
    for (const Link *link = node_child_at(top, 0); link || ahead.count > 0;) {
        link = link ? link : list_pop(&ahead);
        Node *child = link->child;
        bool is_new = child->mark != description->mark;
        // An `add` can give only the first place.
        if (is_new) {
            add_node(description, child, link->place == 1 ? link->parent : NULL);
        }
        if (!is_new || link->place != 1) {
            op_list_push(&description->ops,
                         (Op){OP_LINK, child->id, link->parent->id, .place = link->place});
        }
        const Link *below = is_new ? node_child_at(child, 0) : NULL, *next = link_next(link);
        if (below && next) {
            list_push(&ahead, next);
        }
        link = below ? below : next;
    }
    list_free(&ahead);
}

static int compare_ids(const void *a, const void *b) {
    return strcmp((*(const Node *const *)a)->id, (*(const Node *const *)b)->id);
}

static NodeList detached_tops(const Scene *scene) {
    NodeList tops = {0};
    TABLE_EACH (node, scene->nodes) {
        if (((Node *)node)->links.count == 0) {
            list_push(&tops, node);
        }
    }
    if (tops.count > 1) {
        qsort(tops.items, tops.count, sizeof *tops.items, compare_ids);
    }
    return tops;
}

OpList describe_scene(Scene *scene) {
    Description description = {scene, ++scene->last_mark};
    list_reserve(&description.ops, g_hash_table_size(scene->nodes));
    op_list_push(&description.ops, (Op){OP_SET, scene->root->id, .fields = scene->root->fields});
    add_descendants(&description, scene->root);
    NodeList tops = detached_tops(scene);
    LIST_EACH (top, &tops) {
        add_node(&description, *top, NULL);
        add_descendants(&description, *top);
    }
    list_free(&tops);
    return description.ops;
}

static void add_material(void *data, const char *id) {
    Description *description = data;
    Node *node = scene_find(description->scene, id);
    if (node && node_type(node) == &TYPE_MATERIAL && node->mark != description->mark) {
        add_node(description, node, NULL);
    }
}

OpList describe_part(Scene *scene, Node *top) {
    Description description = {scene, ++scene->last_mark};
    add_node(&description, top, scene->root);
    add_descendants(&description, top);
    // The list grows meanwhile, since a material may name another.
    for (size_t i = 0; i < description.ops.count; i++) {
        if (description.ops.items[i].fields) {
            references_each(description.ops.items[i].fields, add_material, &description);
        }
    }
    return description.ops;
}

#include "scene/scene.h"

#include <inttypes.h>
#include <string.h>

#include "scene/graph.h"
#include "scene/library.h"

static guint hash_id(const void *id) {
    return g_str_hash(*(const char *const *)id);
}

static gboolean same_id(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b) == 0;
}

Scene *scene_new(Library *library, const char *name) {
    Scene *scene = g_new(Scene, 1);
    *scene = (Scene){
        .name = g_strdup(name),
        .library = library,
        .resources = library->resources,
        .limits = library->limits,
        .multipliers = g_hash_table_new(NULL, NULL),
        .inlets = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .inlined = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .tallies = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .animations = g_hash_table_new(NULL, NULL),
        .posed = g_hash_table_new(NULL, NULL),
        .nodes = g_hash_table_new(hash_id, same_id),
        .referrers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                           (GDestroyNotify)g_hash_table_unref),
        .paths = 1,
        .slot_count = 1,
    };
    g_autoptr(GRefString) id = g_ref_string_new("root");
    FieldSet *fields = field_set_new(&TYPE_ROOT, 0, NULL);
    scene->root = graph_create(scene, id, fields);
    field_set_release(fields);
    scene->root->paths = 1;
    Link *link = g_new(Link, 1);
    *link = (Link){.child = scene->root, .place = 1};
    links_insert(&scene->root->links, link);
    scene_forget_changes(scene);
    return scene;
}

static void free_link(Link *link) {
    if (link == &link->child->spare_link) {
        link->child = NULL;
    } else {
        g_free(link);
    }
}

static void free_node(Node *node) {
    for (Link *link = node_first_place(node), *next; link; link = next) {
        next = link_next_place(link);
        free_link(link);
    }
    g_clear_pointer(&node->links.several, g_tree_unref);
    if (node->children) {
        g_sequence_free(node->children->links);
        g_free(node->children);
    }
    field_set_release(node->fields);
    field_set_release(node->posed);
    g_ref_string_release(node->id);
    g_free(node);
}

void scene_forget_changes(Scene *scene) {
    LIST_EACH (change, &scene->changes.links) {
        if (!change->linked) {
            list_push(&scene->free_slots, change->link->slot);
            free_link(change->link);
        }
    }
    LIST_EACH (node, &scene->changes.nodes) {
        (*node)->changed = false;
    }
    LIST_EACH (node, &scene->destroyed) {
        free_node(*node);
    }
    list_free(&scene->changes.links);
    list_free(&scene->changes.nodes);
    scene->changes.spread = 0;
    list_free(&scene->destroyed);
    Library *library = scene->library;
    for (size_t i = library->touched.count; scene->touched && i-- > 0;) {
        if (library->touched.items[i] == scene) {
            Scene *last = list_pop(&library->touched);
            library->touched.items[i] = last;
            scene->touched = false;
        }
    }
}

static Node *next_node(GHashTableIter *nodes) {
    void *node = NULL;
    return g_hash_table_iter_next(nodes, &node, NULL) ? node : NULL;
}

SceneRemains scene_abandon(Scene *scene) {
    resources_account(scene->resources, -(int64_t)(scene->paths - 1) * BYTES_A_PATH);
    resources_account(scene->resources, -(int64_t)scene->inlined_bytes);
    library_forget_host(scene);
    scene_forget_changes(scene);
    SceneRemains remains = {scene};
    g_hash_table_iter_init(&remains.nodes, scene->nodes);
    remains.next = next_node(&remains.nodes);
    return remains;
}

// Its nodes are gone.
static void free_tables(Scene *scene) {
    GHashTable *tables[] = {scene->nodes,   scene->referrers, scene->multipliers, scene->inlets,
                            scene->inlined, scene->tallies,   scene->animations,  scene->posed};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        g_hash_table_unref(tables[i]);
    }
    g_clear_pointer(&scene->import_warnings, g_ptr_array_unref);
    g_free(scene->overgrown);
    g_free(scene->name);
    list_free(&scene->free_slots);
    g_free(scene);
}

bool scene_remains_reduce(SceneRemains *remains, size_t most) {
    while (remains->next && most > 0) {
        size_t children = node_child_count(remains->next);
        if (children >= most) {
            Children *family = remains->next->children;
            g_sequence_remove_range(g_sequence_get_begin_iter(family->links),
                                    g_sequence_get_iter_at_pos(family->links, (int)most));
            family->count -= most;
            return true;
        }
        free_node(remains->next);
        remains->next = next_node(&remains->nodes);
        most -= children + 1;
    }
    if (!remains->next) {
        g_clear_pointer(&remains->scene, free_tables);
    }
    return remains->scene != NULL;
}

void scene_free(Scene *scene) {
    SceneRemains remains = scene_abandon(scene);
    scene_remains_reduce(&remains, SIZE_MAX);
}

Node *scene_find(const Scene *scene, const char *id) {
    return g_hash_table_lookup(scene->nodes, &id);
}

Node *scene_need(const Scene *scene, const char *id, Error *error) {
    Node *node = scene_find(scene, id);
    if (!node) {
        error_set(error, ERROR_NOT_FOUND, "there is no node '%.130s'", id);
    }
    return node;
}

char *scene_fresh_id(Scene *scene, const char *stem) {
    char id[LIMIT_ID_LENGTH + 1];
    do {
        g_snprintf(id, sizeof id, "%s-%" PRIu64, stem, ++scene->last_id_number);
    } while (scene_find(scene, id));
    return g_ref_string_new(id);
}

char *scene_id_below(Scene *scene, const char *top, const char *name, const NodeType *type) {
    g_autofree char *id = g_strconcat(top, "/", name, NULL);
    return is_node_id(id) && !scene_find(scene, id) ? g_ref_string_new(id)
                                                    : scene_fresh_id(scene, type->name);
}

GHashTable *scene_name_copies(Scene *scene, const NodeList *subtree, char *top_id) {
    GHashTable *ids =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ref_string_release);
    g_hash_table_insert(ids, subtree->items[0]->id, g_ref_string_acquire(top_id));
    for (size_t i = 1; i < subtree->count; i++) {
        const Node *original = subtree->items[i];
        g_hash_table_insert(ids, original->id,
                            scene_id_below(scene, top_id, original->id, node_type(original)));
    }
    return ids;
}

size_t node_child_count(const Node *node) {
    return node->children ? node->children->count : 0;
}

Link *node_child_at(const Node *node, size_t index) {
    size_t count = node_child_count(node);
    if (index >= count) {
        return NULL;
    }
    return index == count - 1
               ? node->children->last
               : g_sequence_get(g_sequence_get_iter_at_pos(node->children->links, (int)index));
}

Link *link_next(const Link *link) {
    return link == link->parent->children->last
               ? NULL
               : g_sequence_get(g_sequence_iter_next(link->position));
}

Link *link_previous(const Link *link) {
    GSequenceIter *previous = g_sequence_iter_prev(link->position);
    return previous == link->position ? NULL : g_sequence_get(previous);
}

size_t link_index(const Link *link) {
    // Numbering them all afresh costs about as much as searching for one in this many.
    enum { LINKS_A_SEARCH = 4 };
    if (!link->position) {
        return 0;
    }
    Children *siblings = link->parent->children;
    if (siblings->shifted && ++siblings->searches > siblings->count / LINKS_A_SEARCH) {
        uint32_t index = 0;
        CHILD_EACH (each, link->parent) {
            each->index = index++;
        }
        siblings->shifted = false;
    }
    return siblings->shifted ? (size_t)g_sequence_iter_get_position(link->position) : link->index;
}

NodeList scene_subtree(Scene *scene, Node *top) {
    typedef struct {
        Node *node;
        Link *next;
    } Visit;
    LIST(Visit) stack = {0};
    NodeList order = {0};
    if (node_child_count(top) == 0) {
        list_push(&order, top);
        return order;
    }
    top->mark = ++scene->last_mark;
    list_push(&stack, (Visit){top, node_child_at(top, 0)});
    while (stack.count > 0) {
        Visit *visit = list_last(&stack);
        if (!visit->next) {
            list_push(&order, list_pop(&stack).node);
            continue;
        }
        Node *child = visit->next->child;
        visit->next = link_next(visit->next);
        if (child->mark != scene->last_mark) {
            child->mark = scene->last_mark;
            list_push(&stack, (Visit){child, node_child_at(child, 0)});
        }
    }
    list_free(&stack);
    // Nodes were finished children first.
    for (size_t i = 0; i < order.count / 2; i++) {
        Node *last = order.items[order.count - 1 - i];
        order.items[order.count - 1 - i] = order.items[i];
        order.items[i] = last;
    }
    return order;
}

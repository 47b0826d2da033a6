// A node's places under its parents.
#include <string.h>

#include "scene/scene.h"

static int compare_places(const void *first, const void *second) {
    const Link *a = first, *b = second;
    return a->parent != b->parent ? strcmp(a->parent->id, b->parent->id)
                                  : (a->place > b->place) - (a->place < b->place);
}

static void enter(GTree *places, Link *link) {
    link->among_places = g_tree_insert_node(places, link, link);
}

void links_insert(Links *links, Link *link) {
    if (links->only) {
        links->several = g_tree_new(compare_places);
        enter(links->several, g_steal_pointer(&links->only));
    }
    if (links->several) {
        enter(links->several, link);
    } else {
        links->only = link;
    }
    links->count++;
}

void links_remove(Links *links, Link *link) {
    if (links->several) {
        g_tree_remove(links->several, link);
    }
    link->among_places = NULL;
    links->only = NULL;
    links->count--;
}

static Link *link_at(GTreeNode *place) {
    return place ? g_tree_node_value(place) : NULL;
}

Link *node_first_place(const Node *node) {
    return node->links.several ? link_at(g_tree_node_first(node->links.several)) : node->links.only;
}

Link *node_last_place(const Node *node) {
    return node->links.several ? link_at(g_tree_node_last(node->links.several)) : node->links.only;
}

Link *link_next_place(const Link *link) {
    return link->among_places ? link_at(g_tree_node_next(link->among_places)) : NULL;
}

Link *node_link_under(const Node *child, const Node *parent, uint32_t place) {
    const Link wanted = {(Node *)parent, .place = place ? place : UINT32_MAX};
    GTree *several = child->links.several;
    GTreeNode *after = several ? g_tree_upper_bound(several, &wanted) : NULL;
    Link *link = after ? link_at(g_tree_node_previous(after)) : node_last_place(child);
    return link && link->parent == parent && (!place || link->place == place) ? link : NULL;
}

Node *node_only_parent(const Node *node) {
    const Link *first = node_first_place(node);
    return first && node_last_place(node)->parent == first->parent ? first->parent : NULL;
}

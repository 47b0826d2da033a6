// The graph: nodes, and the links that place them under one another. Main thread only.
//
// Everything here is for reading. A scene changes only through edit.h.
#pragma once

#include "scene/field_set.h"

typedef struct Node Node;

// One place of a node under a parent.
typedef struct {
    Node *parent; // NULL in the root's link
    Node *child;
    GSequenceIter *position; // among the parent's children
    uint32_t place;          // 1 for "wheel", 2 for "wheel#2"
    uint32_t slot;           // small and unique among the scene's links, for side tables
} Link;

struct Node {
    char *id; // a GRefString
    FieldSet *fields;
    GSequence *children; // of Link; NULL until it has had one
    LIST(Link *) links;  // its places, sorted by the parent's id and then the place
    uint64_t paths;      // how many lead to it from the root
    uint32_t depth;      // no less than the longest of them

    bool changed, destroyed;
    uint64_t mark, carried; // scratch for graph.c
};

typedef struct {
    bool linked;    // else unlinked
    Link *link;     // still readable, even if unlinked
    Link *previous; // the sibling that it was put after, or NULL
} LinkChange;

// What has happened since scene_forget_changes, for whatever mirrors the graph.
typedef struct {
    LIST(LinkChange) links; // in order
    LIST(Node *) nodes;     // whose fields changed, or those of a material that they name
} SceneChanges;

// About what a drawn path takes to mirror. It counts against the limit memory_bytes.
enum { BYTES_A_PATH = 560 };

typedef struct {
    Resources *resources;
    const Limits *limits;
    Node *root;
    GHashTable *nodes;     // by id
    GHashTable *referrers; // for an id, the set of nodes that name it as their material
    uint64_t paths, light_paths;
    size_t type_counts[NODE_TYPE_COUNT];
    SceneChanges changes;

    LIST(Node *) destroyed;
    LIST(uint32_t) free_slots;
    uint32_t slot_count;
    uint64_t last_mark, last_id_number;
} Scene;

Scene *scene_new(Resources *resources, const Limits *limits);
void scene_free(Scene *scene);
void scene_forget_changes(Scene *scene);

// NULL if there is none. `scene_need` says so in `error`.
Node *scene_find(const Scene *scene, const char *id);
Node *scene_need(const Scene *scene, const char *id, Error *error);

// An id that the scene has not seen, such as "box-7". The caller owns the GRefString.
char *scene_fresh_id(Scene *scene, const char *stem);

static inline const NodeType *node_type(const Node *node) {
    return node->fields->type;
}

static inline const Value *node_value(const Node *node, size_t index) {
    return field_value(node->fields, index);
}

size_t node_child_count(const Node *node);
// These give NULL past either end.
Link *node_child_at(const Node *node, size_t index);
Link *link_next(const Link *link);
Link *link_previous(const Link *link);
size_t link_index(const Link *link);

#define CHILD_EACH(link, node)                                                                     \
    /* NOLINTNEXTLINE(bugprone-macro-parentheses) */                                               \
    for (Link *link = node_child_at(node, 0); link; (link) = link_next(link))

// That place of `child` under `parent`, or with place 0 its highest. NULL if there is none.
Link *node_link_under(const Node *child, const Node *parent, uint32_t place);

// How many of the node's links sort before that place under that parent, or are it.
size_t node_links_up_to(const Node *child, const Node *parent, uint32_t place);

typedef LIST(Node *) NodeList;

// The node and its descendants, each once, parents before children. The caller frees the list.
NodeList scene_subtree(Scene *scene, Node *top);

// The graph: nodes, and the links that place them under one another. Main thread only.
//
// Everything here is for reading. A scene changes only through edit.h.
#pragma once

#include "scene/field_set.h"

typedef struct Library Library;

// One place of a node under a parent.
typedef struct {
    Node *parent; // NULL in the root's link
    Node *child;
    GSequenceIter *position; // among the parent's children
    GTreeNode *among_places; // NULL while it is the child's `only`
    uint32_t place;          // 1 for "wheel", 2 for "wheel#2"
    uint32_t slot;           // small and unique among the scene's links, for side tables
    uint32_t index;          // for link_index, which knows when it is true
} Link;

// A node's places, sorted by the parent's id and then the place. Most nodes have one, which then
// needs no allocation.
typedef struct {
    Link *only;
    GTree *several; // NULL until it has had two at once
    size_t count;
} Links;

// The count and the last are at hand, since most children are added at the end.
typedef struct {
    GSequence *links;
    size_t count;
    Link *last;
    bool shifted;    // one has come or gone before the end, so their `index` may be wrong
    size_t searches; // for an index, since then
} Children;

struct Node {
    char *id; // a GRefString; first, so that a pointer to an id serves as a key of `nodes`
    FieldSet *fields;
    FieldSet *posed;    // all its fields as they show, while an animation or a view changes any
    Children *children; // NULL until it has had one
    Links links;
    Link spare_link;       // serves for one of them, while it has a child
    uint64_t paths;        // how many lead to it from the root
    uint32_t depth;        // no less than the longest of them
    uint32_t leaking : 30; // how many of its children restore nothing

    bool changed : 1, destroyed : 1;
    uint64_t mark, carried; // scratch for searches
};

typedef struct {
    bool linked; // else unlinked
    Link *link;  // still readable, even if unlinked
} LinkChange;

// What has happened since scene_forget_changes, for whatever mirrors the graph.
typedef struct {
    LIST(LinkChange) links; // in order
    LIST(Node *) nodes;     // whose fields changed, or those of a node that they name
    size_t spread;          // how many of those have had their referrers added
} SceneChanges;

// About what a drawn path takes to mirror. It counts against the limit memory_bytes.
enum { BYTES_A_PATH = 560 };

// A subtree's size with its inlines and entries. Doubles, since a detached one's has no bound.
typedef struct {
    double records; // paths, not counting entries
    double visits, lights;
    uint32_t nesting, inlining; // how deep its instances nodes go, and its inline nodes
    uint32_t height;            // the longest way down
} Unfolded;

struct Scene {
    char *name;
    Library *library;
    Resources *resources;
    const Limits *limits;
    Node *root;
    GHashTable *nodes;     // a set, by id
    GHashTable *referrers; // for an id, the set of nodes that name it
    uint64_t paths, light_paths;
    size_t type_counts[NODE_TYPE_COUNT];
    SceneChanges changes;
    bool touched;               // it is among the library's `touched`
    GQueue mirrors;             // for flat/, of what follows its changes
    size_t pins;                // of a model: reasons to keep it though nothing names it
    GPtrArray *import_warnings; // of a model: what could not be carried over

    // For unfolding.c.
    GHashTable *multipliers; // the set of inline and instances nodes
    GHashTable *inlets;      // for each inline node, its Inlet
    GHashTable *inlined;     // for a scene's name, how many inline nodes name it
    GHashTable *tallies;     // for some nodes and all that is below them, their Unfolded
    Unfolded unfolded;
    size_t inlined_bytes;
    Error *overgrown; // the limit that it would pass with its inlines, or NULL
    bool restructured;

    // For animation.c.
    GHashTable *animations, *posed; // sets of nodes
    bool at_rest;                   // its pose is true, and will stay so until it changes

    LIST(Node *) destroyed;
    LIST(uint32_t) free_slots;
    uint32_t slot_count;
    uint64_t last_mark, last_id_number;
};

// No inline node finds it before library_add.
Scene *scene_new(Library *library, const char *name);
void scene_free(Scene *scene);
void scene_forget_changes(Scene *scene);

// Frees a scene bit by bit. From the start, its library knows nothing of it.
typedef struct {
    Scene *scene; // NULL once it is all gone
    GHashTableIter nodes;
    Node *next;
} SceneRemains;

SceneRemains scene_abandon(Scene *scene);
// Frees about so many nodes and links. Returns whether any are left.
bool scene_remains_reduce(SceneRemains *remains, size_t most);

// NULL if there is none. `scene_need` says so in `error`.
Node *scene_find(const Scene *scene, const char *id);
Node *scene_need(const Scene *scene, const char *id, Error *error);

// An id that the scene has not seen, such as "box-7". The caller owns the GRefString.
char *scene_fresh_id(Scene *scene, const char *stem);
// A new reference to "TOP/NAME" where that is a free id, else to a fresh one.
char *scene_id_below(Scene *scene, const char *top, const char *name, const NodeType *type);

// It has animations, or nodes that one has left posed.
static inline bool scene_is_animated(const Scene *scene) {
    return g_hash_table_size(scene->animations) + g_hash_table_size(scene->posed) > 0;
}

static inline const NodeType *node_type(const Node *node) {
    return node->fields->type;
}

static inline const Value *node_value(const Node *node, size_t index) {
    return field_value(node->fields, index);
}

static inline FieldSet *node_shown_fields(const Node *node) {
    return node->posed ? node->posed : node->fields;
}

// The server's clock, in Unix seconds.
static inline double scene_clock(void) {
    return (double)g_get_real_time() / G_USEC_PER_SEC;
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

// For graph.c.
void links_insert(Links *links, Link *link);
void links_remove(Links *links, Link *link);

// These give NULL if there is none.
Link *node_first_place(const Node *node);
Link *node_last_place(const Node *node);
Link *link_next_place(const Link *link);

#define PLACE_EACH(link, node)                                                                     \
    /* NOLINTNEXTLINE(bugprone-macro-parentheses) */                                               \
    for (Link *link = node_first_place(node); link; (link) = link_next_place(link))

// That place of `child` under `parent`, or with place 0 its highest. NULL if there is none.
Link *node_link_under(const Node *child, const Node *parent, uint32_t place);

// NULL if it has none, or several.
Node *node_only_parent(const Node *node);

typedef LIST(Node *) NodeList;

// The node and its descendants, each once, parents before children. The caller frees the list.
NodeList scene_subtree(Scene *scene, Node *top);
// A new table from the id of each node of a subtree to that of its copy, below `top_id`.
GHashTable *scene_name_copies(Scene *scene, const NodeList *subtree, char *top_id);

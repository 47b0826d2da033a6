// What a Flat knows of one path through the scene. Main thread only, and valid until the next edit.
#pragma once

#include "flat/snapshot.h"
#include "scene/rule.h"

typedef struct Flat Flat;

// The records that one Flat has of one scene's nodes: its own scene's, or one that an inline shows.
typedef struct {
    Flat *flat;
    Scene *scene;
    GList place;                   // among the scene's mirrors
    LIST(struct Record *) of_link; // by the link's slot, the head of the chain of its records
    GHashTable *tops;              // the same by node, for a Flat's top and for inlines' contents
    size_t records;

    // For skins.c. Each is a set, or NULL.
    struct {
        bool any;              // it has had a shape with joints
        GHashTable *due;       // records whose items are to be made after the walk
        GHashTable *followers; // nodes that name one whose record has changed
        GHashTable *outward;   // records with a joint that has no record to follow
    } skins;
} Mirror;

typedef struct Record {
    // First, since they share an allocation, which snapshots may keep after the record is gone.
    Path path;
    const Link *link; // with no parent at the top, and in an inline's content
    Mirror *mirror;
    struct Record *parent, *first_child, *last_child, *previous, *next;

    // NULL until it has been walked.
    FieldSet *fields;          // as posed, and as a view overrides them
    State *entering, *leaving; // before the node, and after its subtree
    State *inside;             // after its own fields; see record_state
    Item *item;     // of a shape with something to draw; kept while hidden, so that its mesh is too
    bool shown : 1; // the item and its further parts are drawn
    bool passed_over : 1; // by the switch above it

    // For this folder.
    bool stale : 1, marked : 1, dead : 1, rearranged : 1;
    uint32_t waiting; // its place among the Flat's `waiting`, counted from 1, or 0
    struct Record *previous_of_link, *next_of_link;
    struct Record *first_marked, *next_marked;
} Record;

typedef LIST(Record *) Records;

static inline const Node *record_node(const Record *record) {
    return record->link->child;
}

static inline Path *record_path(const Record *record) {
    return (Path *)&record->path;
}

static inline const Scene *record_scene(const Record *record) {
    return record->mirror->scene;
}

// The record after this one in a depth-first walk of `top`, or NULL.
static inline Record *record_walk(const Record *record, const Record *top) {
    if (record->first_child) {
        return record->first_child;
    }
    while (record != top && !record->next) {
        record = record->parent;
    }
    return record == top ? NULL : record->next;
}

Occasion record_occasion(const Record *record);

// A new reference to the state after the node's own fields. Most records are of shapes with no
// children, which do not keep it.
State *record_state(const Record *record);

// Whether the rule visits it, given that it visits its parent, where there is no camera.
bool record_is_active(const Record *record);

// The id of the outermost inline node in whose content it lies, or NULL.
const char *record_inline(const Record *record);

// The record must be of a light.
Lamp record_make_lamp(const Record *record);

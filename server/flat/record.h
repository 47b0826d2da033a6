// What a Flat knows of one path through the scene. Main thread only, and valid until the next edit.
#pragma once

#include "flat/snapshot.h"
#include "scene/rule.h"

typedef struct Record {
    const Link *link;
    struct Record *parent, *first_child, *last_child, *previous, *next;
    Path *path;
    // Before the node, after its own fields, and after its subtree. NULL until it has been walked.
    State *entering, *inside, *leaving;
    Item *item; // of a shape with something to draw; kept while hidden, so that its mesh is too
    bool shown; // the item is in the tree

    // For flat.c.
    bool stale, marked, dead;
    struct Record *previous_of_link, *next_of_link;
    struct Record *first_marked, *next_marked;
} Record;

static inline const Node *record_node(const Record *record) {
    return record->link->child;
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

// What the record draws, with one reference; NULL if that is nothing.
Item *record_make_item(const Record *record, Resources *resources);
bool item_equal(const Item *a, const Item *b);

// The record must be of a light.
Lamp record_make_lamp(const Record *record);

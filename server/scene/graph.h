// The five ways in which a graph changes. They keep its counts and its list of changes true, and
// cannot fail. Only edit.c uses them, after its checks.
#pragma once

#include "scene/scene.h"

// Makes a detached node. Retains both arguments.
Node *graph_create(Scene *scene, char *id, FieldSet *fields);
// The node must have no parents and no children.
void graph_destroy(Scene *scene, Node *node);
void graph_set_fields(Scene *scene, Node *node, FieldSet *fields);
Link *graph_link(Scene *scene, Node *parent, Node *child, size_t index, uint32_t place);
void graph_unlink(Scene *scene, Link *link);

// Refuses a link that would close a cycle or pass a limit. It counts paths, and never walks them.
bool graph_check_link(Scene *scene, Node *parent, Node *child, Error *error);

// Adds to the changed nodes all that name one of them as their material.
void graph_spread_changes(Scene *scene);

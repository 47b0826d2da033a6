// A node as a client names it: by id, which means all its instances, or by the path to one.
#pragma once

#include "scene/scene.h"

typedef struct {
    char *id;
    uint32_t place;
} Step;

typedef struct {
    LIST(Step) steps; // just one, unless it is a path
    bool is_path;
} NodeRef;

// Appends "wheel" or "wheel#2". False if the text is neither.
bool node_ref_push(NodeRef *ref, const char *text);
void node_ref_clear(NodeRef *ref);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NodeRef, node_ref_clear)

// The node at its end. Fails if that or any link on the way is missing.
Node *node_ref_resolve(const NodeRef *ref, const Scene *scene, Error *error);

typedef struct {
    char text[LIMIT_ID_LENGTH + sizeof "#4294967295"];
} StepName;

StepName step_name(const char *id, uint32_t place);

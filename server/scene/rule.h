// The one rule: how state passes through a node.
//
//     inside = state_enter(state, node); visit the children in order, passing it along;
//     state = state_leave(state, what the last child left, node)
//
// States are immutable and counted; each function returns a new reference. Main thread only.
#pragma once

#include "resource/light_scope.h"
#include "scene/scene.h"

typedef struct {
    size_t references;
    Affine world;
    Paint paint;
    Material *material;
    LightScope *lights;
    FieldMask overridden;
    uint32_t label;
    // These cover a subtree, and are put back whatever `restore` says.
    bool hidden, unpickable;
} State;

State *state_initial(Resources *resources);

// `instance` stands for this path to the node, and is how a LightScope names a light.
State *state_enter(State *before, const Scene *scene, const Node *node, const void *instance);
State *state_leave(State *before, State *after, const Node *node);

State *state_retain(State *state);
void state_release(State *state);
bool state_equal(const State *a, const State *b);

// The material and the paint as one.
Appearance state_appearance(const State *state);

// Reads one appearance field. The value is borrowed.
Value appearance_value(const Appearance *appearance, const Field *field);

// Why the node's `material` acts as unset, or NULL if it works or there is none.
const char *material_problem(const Scene *scene, const Node *node);

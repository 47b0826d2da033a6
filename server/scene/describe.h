// The ops that make a scene, or a part of it, from nothing. Equal scenes give equal ops.
#pragma once

#include "scene/op.h"

// A `set` of the root's fields, then `add` and `link` ops for every other node.
OpList describe_scene(Scene *scene);

// `add` and `link` ops that put a subtree under the root, with the material nodes that it names.
// `top` is not the root.
OpList describe_part(Scene *scene, Node *top);

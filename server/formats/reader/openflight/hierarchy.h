// Turns a tree of OpenFlight beads into nodes.
#pragma once

#include "formats/reader/openflight/face.h"

// Gives `parent` exactly one more child, so that a switch's bits and its children stay in step.
// Returns that child.
size_t hierarchy_add(const Scope *scope, Bead *bead, Setting setting, size_t parent);

void hierarchy_add_children(const Scope *scope, const Bead *bead, Setting setting, size_t parent);

// Adds the node that stands for a bead, with its name, comment and transform, and with `more`
// fields, if given.
size_t hierarchy_add_node(const Scope *scope, const Bead *bead, const char *type, size_t parent,
                          const GString *more);

// Motion as `animation` nodes: VRML 97's interpolators on a TimeSensor, and Inventor's Rotor,
// Pendulum, Shuttle and Blinker. Nothing is run; scripts and engines are named in warnings.
#pragma once

#include "formats/reader/inventor/walk.hpp"

namespace inventor {

// Keeps each routed field of the node at the value in the file, whatever the time is, and warns of
// those that will not move. Call it before reading the node.
void hold_still(Walk &walk, SoNode *node);

struct Target {
    Handle node; // NOTHING if the field cannot be moved
    const char *field;
    SbVec3f offset = {0, 0, 0}; // added to vectors
    bool is_inverse = false;    // for rotations
};

bool is_animated(const SoNode *node, const char *name);
// Adds a track if an interpolator drives that field of the node.
void animate(Walk &walk, SoNode *node, const char *name, const Target &target);

// These do nothing for other types of node.
void animate_mover(Walk &walk, SoNode *node, Handle transform);
void animate_blinker(Walk &walk, SoNode *node, Handle choice, int count);

} // namespace inventor

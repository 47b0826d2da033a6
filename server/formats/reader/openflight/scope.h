// What the beads of an OpenFlight file are read against.
#pragma once

#include "formats/reader/openflight/database.h"

// The walk recurses, and counts two for each group on the way down.
enum { FLIGHT_DEEPEST = 2000 };

// One import, over all its files.
typedef struct {
    const Source *source;
    Model *model;
    GHashTable *databases; // from a file to its Database, or to NULL if it is damaged
    GHashTable *textures;  // from a palette's entry to its FlightTexture
    GHashTable *images;    // from a file to its FlightImage
    GHashTable *shared;    // from the bytes of a bead's address and its scope to a node
    size_t depth;
    const Database *main;
    size_t beads_read; // of `main`
    bool is_too_deep, has_shapes;
} Flight;

// A file that another refers to may take each palette from that one, in place of its own.
typedef struct {
    Flight *flight;
    const Database *database;
    const Database *colors, *materials, *textures;
} Scope;

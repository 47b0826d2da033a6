// One OpenFlight file, sorted into its palettes and a tree of beads, which are the format's nodes.
#pragma once

#include "formats/reader/openflight/record.h"
#include "formats/reader/source.h"

typedef struct Bead Bead;
struct Bead {
    Record record;
    LIST(Record) extras; // what follows it and is no bead: its name, matrix, vertices and so on
    LIST(Bead *) children;
    Bead *definition; // for an instance; NULL if the file has none of its number
    bool is_subface;
    unsigned openings; // while it is being added to the model, a reference to it is a cycle
};

typedef struct {
    Record values; // from the ambient colour to the alpha
    Record name;
} MaterialEntry;

typedef struct {
    const SourceFile *file;
    unsigned version; // 1570 for 15.7
    double meters_per_unit;
    Bead *header;
    GPtrArray *beads;
    Record colors;
    Record vertices;       // from the palette's record to the end of the file
    GHashTable *materials; // from an index to a MaterialEntry
    GHashTable *textures;  // from an index to a file name
    GHashTable *names;     // from a name to its first bead; filled by the first search
    GPtrArray *joined;     // of GByteArray: records that were continued
} Database;

// Borrows `file`. Warns of the kinds of record that the reader has no use for.
Database *database_read(const SourceFile *file, Model *model, Error *error);
void database_free(Database *database);

// The first bead of that name, or NULL.
Bead *database_find(const Database *database, const char *name);

static inline Opcode bead_opcode(const Bead *bead) {
    return record_opcode(bead->record);
}

// Whether it is a face, a mesh or a string of light points.
bool bead_has_vertices(const Bead *bead);
// Empty if it has none.
Record bead_extra(const Bead *bead, Opcode opcode);
// For the caller to free.
char *bead_name(const Bead *bead);

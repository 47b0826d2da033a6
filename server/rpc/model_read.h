// Reads a model file on the pool, for an import or an inline node.
#pragma once

#include "formats/import.h"
#include "rpc/state.h"

typedef struct {
    Server *server;
    Bundle *files;
    const char *main;  // may be NULL; it must last until `done`
    const char *group; // the id that the ops hang from
    // Called from the loop, with a result whose assets the server has, or else an error.
    void (*done)(void *data, ImportResult *result, const Error *error);
    void *data;
} ModelRequest;

void model_read(const ModelRequest *request);

// Writes the result's ops into an open list, after the op that adds their group.
bool model_write_ops(GString *out, ImportResult *result, Resources *resources, const char *group,
                     Error *error);
// The main file's name, without its folders.
const char *model_name(const ImportResult *result);

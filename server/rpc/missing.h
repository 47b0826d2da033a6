// Loads the scenes and model files that inline nodes name. An edit waits for them, so that no
// revision shows one half loaded and a bad file refuses the edit.
#pragma once

#include "rpc/state.h"

typedef struct {
    Bundle *files;
    // If an op names it and it cannot be read, that op fails. A stored inline just shows nothing.
    bool has_op;
    size_t op;
} MissingModel;

// Zeroed, it is empty.
typedef struct {
    LIST(char *) scenes;
    LIST(MissingModel) models;
    GHashTable *listed;   // the models' names
    GSList *loaded;       // the names of scenes that were loaded for it
    LIST(Scene *) pinned; // models that were loaded for it, and stay until it is cleared
} Missing;

// Unless it is there already. `op` may be NULL.
void missing_add_model(Missing *missing, Bundle *files, const size_t *op);

static inline bool missing_is_empty(const Missing *missing) {
    return missing->scenes.count + missing->models.count == 0;
}

// Leaves it empty. What is loaded may inline more. `done` comes later.
void missing_load(Server *server, Missing *missing, Continuation done, void *data);
// Leaves it empty without loading them.
void missing_forget(Missing *missing);
void missing_clear(Server *server, Missing *missing);

// Does so for the scenes that are being watched, whose inlines may name a scene that is new.
void missing_complete_watched(Server *server);

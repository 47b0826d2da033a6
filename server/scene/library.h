// The scenes that can show parts of one another: those of clients, by their names, and the model
// files that `inline` nodes name, each loaded once. Main thread only.
#pragma once

#include "scene/scene.h"

struct Library {
    Resources *resources;
    const Limits *limits;
    GHashTable *scenes;    // by name
    GHashTable *hosts;     // for a name, the set of scenes whose inline nodes give it
    LIST(Scene *) models;  // which it owns
    LIST(Scene *) touched; // the scenes that have changes to forget
    bool has_unnamed;      // a name has lost its last host since the last sweep
    uint64_t last_serial;  // for numbers that must never repeat
};

Library *library_new(Resources *resources, const Limits *limits);
// Every scene but the models must have been freed.
void library_free(Library *library);

// Whether a client's scene can have that name. No model's can. `error` blames the field "scene".
bool library_check_name(const char *name, Error *error);

// NULL if there is none.
Scene *library_find(const Library *library, const char *name);

// Lets inline nodes find the scene, or no longer. Either leaves changes in the scenes that name it.
void library_add(Scene *scene);
void library_withdraw(Scene *scene);

// Adds a scene named after its Bundle, and takes it over. It lasts while it has pins or is named.
void library_add_model(Scene *model);
// Frees the models that need not last. Nothing may mirror them.
void library_sweep(Library *library);

// The set of scenes with an inline node that gives the name, or NULL.
GHashTable *library_hosts_of(const Library *library, const char *name);
// Notes that the host has one inline node more with that name, or with -1 one less.
void library_count_inline(Scene *host, const char *name, int change);
// For a scene that is going.
void library_forget_host(Scene *host);

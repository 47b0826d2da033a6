// A scene, or one subtree of it, unfolded into one record for each path and kept true at a cost
// that follows the change. Paths go on into the scenes that its inline nodes show.
//
// A change re-walks the records of its node, and goes on to later siblings and upward only while
// the state that leaves differs from the stored one. Main thread only.
#pragma once

#include "flat/record.h"
#include "scene/animation.h"
#include "scene/library.h"

// A new reference to the Flat whose top is the node with that id, whenever there is one; it is
// walked from the default state. The scene must outlive it. No changes may be pending.
Flat *flat_open(Scene *scene, const char *top_id);
Flat *flat_retain(Flat *flat);
void flat_release(Flat *flat);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Flat, flat_release)

// What is left to free of a Flat. It needs no scene.
typedef struct {
    Volume *tree; // which another thread may take and release
    Record *next;
} FlatRemains;

// Like flat_release, but leaves the long part.
FlatRemains flat_abandon(Flat *flat);
// Frees so many records. Returns whether any are left.
bool flat_remains_reduce(FlatRemains *remains, size_t most);

typedef enum {
    CAUSE_EDIT,  // listeners are told
    CAUSE_QUIET, // a new pose, or a refused edit
    CAUSE_TRIAL, // it will be taken back before anything else looks, so the generation stays
} Cause;

// Every Flat catches up with the changes in the library's scenes, which are then forgotten. Returns
// how many records that visited.
size_t flat_update(Library *library, Cause cause);

// Poses the scenes that it shows. Call before looking at it. Returns whether they are moving.
bool flat_advance(Flat *flat, Moment moment);

// Borrowed until the next update.
const Snapshot *flat_snapshot(Flat *flat);

Scene *flat_scene(const Flat *flat);
// Those of its scene's root, as they show.
const FieldSet *flat_root_fields(const Flat *flat);
// NULL while its node is missing, or is detached and too large.
const Record *flat_top(const Flat *flat);

// Numbers that never repeat, in any Flat: one changes with what it shows, one with its paths.
uint64_t flat_generation(Flat *flat);
uint64_t flat_arrangement(Flat *flat);

// Embedded in its owner. The callback may change no scene and no listener.
typedef struct {
    void (*changed)(void *owner);
    void *owner;
    GList place;
} FlatListener;

void flat_listen(Flat *flat, FlatListener *listener);
void flat_unlisten(Flat *flat, FlatListener *listener);

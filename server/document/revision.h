// One revision of a scene, as it is announced and stored.
#pragma once

#include "base/json_text.h"
#include "scene/assets.h"
#include "store/batch.h"

typedef enum {
    REVISION_EDIT,
    REVISION_LIVE,
    REVISION_UNDO,
    REVISION_REDO,
    REVISION_SKIP, // it drops a step, and has no ops
} RevisionKind;

// In that order, ending with NULL.
extern const char *const REVISION_KIND_NAMES[];

typedef struct {
    RevisionKind kind;
    char *actor;
    char *name, *label, *gesture; // may be NULL
    uint64_t reverses;            // the first revision of the step that it takes back or drops
    uint64_t rev;
    double time;
    uint64_t joins; // the first revision of the gesture that it goes on with, or 0
} Head;

// It owns everything in it. The bytes are checked JSON.
typedef struct {
    Head head;
    GBytes *ops;     // resolved
    GBytes *inverse; // in the order of applying them; NULL if it is live
    GBytes *earlier; // NULL, or what live edits had given the nodes that it changes: see live.h
    char *key;       // may be NULL
    GBytes *reply;   // for a request that repeats the key
} Revision;

// The first revision of its step.
static inline uint64_t head_step(const Head *head) {
    return head->joins ? head->joins : head->rev;
}

Head head_copy(const Head *head);

void revision_clear(Revision *revision);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Revision, revision_clear)

// A row that shares the revision's bytes, and has no assets yet.
Row revision_to_row(const Revision *revision);
// The row may have just its head. Clear the revision even on failure.
bool revision_from_row(const Row *row, Revision *revision, Error *error);

// Absent for NULL.
JsonText bytes_as_json(GBytes *bytes);
// Whether what the store gave is JSON that starts with that bracket.
bool stored_json_check(GBytes *bytes, char bracket, Error *error);
// A number among an object's members, or 0.
double stored_number(JsonText object, const char *name);

GBytes *ops_as_bytes(const OpList *ops);
StoredAssets assets_to_store(const AssetSet *set);

// The paths that an export covers, copied out of a Flat so that another thread can read them.
#pragma once

#include "flat/flat.h"
#include "formats/glb/glb.h"
#include "formats/glb/losses.h"

// One active path. The stops are in depth-first order, so its first child is the next.
typedef struct {
    const void *node; // never dereferenced
    char *id;         // a GRefString
    FieldSet *fields; // as posed
    size_t end;       // the index of the stop after its subtree
    Affine *turn;     // of the up axis, before its own transform; or NULL
    Item *item;       // may be NULL
    Affine placement; // of the item's mesh, in the node's frame
    Entries *entries; // of an instances node
    double gain;      // what a light's intensity is multiplied by
    bool animated;    // a channel moves it
} Stop;

// A track on a translation, rotation or scale.
typedef struct {
    const void *node;
    const Track *track;
    const Reading *reading;
} Channel;

// An animation node that moves some of the stops.
typedef struct {
    char *id;
    FieldSet *fields; // which keep the tracks
    LIST(Channel) channels;
} Clip;

struct GlbSource {
    LIST(Stop) stops;
    LIST(Clip) clips;
    double size; // of all that the Flat shows, with its cameras; 0 unless a stop is a camera
    uint64_t memory_bytes; // the limit
    Losses losses;
};

static inline const char *glb_name(const FieldSet *fields, const char *id) {
    const char *name = field_value(fields, NODE_NAME)->text;
    return name ? name : id;
}

typedef LIST(Scene *) Scenes;

// Fills in the clips, and marks the stops that they move. The scenes are those of the stops.
void glb_source_find_clips(GlbSource *source, const Scenes *scenes);

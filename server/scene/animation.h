// Poses a scene: gives the nodes that its animations act on their fields for a moment. That is no
// edit, and nothing of it is stored. Main thread only.
#pragma once

#include "scene/scene.h"
#include "scene/tracks.h"

typedef struct {
    // On the server's clock; or if `scrubbed`, since the start of every animation, playing or not.
    double seconds;
    bool scrubbed;
} Moment;

static inline Moment moment_now(void) {
    return (Moment){scene_clock()};
}

// The nodes whose pose is new count among the scene's changes. Returns whether a later moment on
// the clock could differ.
bool animation_pose(Scene *scene, Moment moment);

// The same poses, as a new table from Node to FieldSet. It changes no node, so it may be asked in
// the middle of an edit.
GHashTable *animation_poses(Scene *scene, Moment moment, bool *moving);

// Whether some path reaches the node through nothing hidden.
bool animation_is_active(Scene *scene, Node *animation);

// How a track acts on a node, with that field's index; NULL if the node has no such field.
const Reading *track_reading_for(const Track *track, const Node *node, size_t *index);

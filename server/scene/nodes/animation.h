#pragma once

#include "scene/field_set.h"

enum {
    ANIMATION_TRACKS = NODE_OWN,
    ANIMATION_PLAYING,
    ANIMATION_LOOP,
    ANIMATION_SPEED,
    ANIMATION_TIME,
    ANIMATION_STARTED,
    ANIMATION_CLIP,
};

// The time of its last key.
double animation_duration(const FieldSet *fields);

// Where it is among its keys: at a time on the server's clock, or after playing from its start.
double animation_time_at(const FieldSet *fields, double clock);
double animation_time_after(const FieldSet *fields, double seconds);

bool animation_is_moving(const FieldSet *fields, double clock);

// How strong a claim a clip has to the fields that it acts on.
typedef enum { CLIP_IDLE, CLIP_HELD, CLIP_PLAYING } ClipState;

ClipState animation_clip_state(const FieldSet *fields);

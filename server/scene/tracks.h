// The value of an animation's `tracks`: keyframes on the fields of other nodes. Immutable, and
// counted as a GRcBox.
#pragma once

#include "scene/field.h"

typedef enum { INTERPOLATE_STEP, INTERPOLATE_LINEAR, INTERPOLATE_CUBIC } Interpolation;

// A track's values as one type's field of that name takes them. The node may not exist yet, or be
// replaced, and `size` is one number in a text but three in a box.
typedef struct {
    const Field *field;
    LIST(Value) values; // one for each time
} Reading;

typedef struct {
    char *node;             // a GRefString
    LIST(Reading) readings; // at least one
    Array *times;           // rising, in seconds
    Array *packed;          // the values, if they were written as a slice of an asset; else NULL
    size_t unpacked_bytes;  // what the readings of those count against the limit memory_bytes
    Interpolation interpolation;
    Array *tangents[2]; // arriving and leaving, for each time; NULL takes them from the neighbours
} Track;

struct Tracks {
    LIST(Track) all;
    double duration;
};

// It is empty, and the caller's to fill.
Tracks *tracks_new(void);
void tracks_release(Tracks *tracks);
void reading_clear(Reading *reading);
// Counts the readings of a track's packed values against the limit, for as long as it lives.
void track_charge(Track *track, size_t bytes);
// Adds a copy of the track that acts on `node`.
void tracks_add_copy(Tracks *tracks, const Track *track, char *node);

// Whether there is anything between two of its values. If not, it can only step.
bool field_is_smooth(const Field *field);
// How many numbers make up a value of a smooth field; 0 for any other.
size_t value_width(const Field *field, const Value *value);
// Those numbers.
double *value_numbers(const Field *field, Value *value);
// A new value of a smooth field, for the caller to fill. `width` is that of a list of numbers.
Value value_new_smooth(const Field *field, size_t width);
// The range that each of its numbers must be in.
Range value_range(const Field *field);

// A key of a translation, rotation or scale, with the slopes for each second of a cubic curve.
typedef struct {
    Value arriving, value, leaving;
} CurveKey;

// A rotation has unit length, and the sign that suits `previous`, which is NULL for the first key.
CurveKey track_key(const Track *track, const Reading *reading, size_t key, const Value *previous);

// The value at a time, which holds still before the first key and after the last. The caller
// releases it.
Value track_value(const Track *track, const Reading *reading, double time);

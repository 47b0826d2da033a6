// Chooses how one view's moving frames are sent, from its link and what earlier frames cost. It
// gives up quality first, and then resolution, to hold 30 frames a second. Times are microseconds
// on the caller's clock. A zeroed Tuner knows nothing.
#pragma once

#include "stream/link.h"

typedef enum { CODEC_JPEG, CODEC_PNG, CODEC_H264, CODEC_COUNT } Codec;

// What a client accepts, besides PNG at full resolution.
typedef struct {
    bool jpeg, h264;
    bool adaptive;
} Tolerance;

enum { SCALE_STEPS = 4 };

typedef struct {
    Codec codec;
    int quality; // JPEG's, or H.264's quantizer
    bool whole;  // else only the damage is sent
    int step;    // of resolution, for a whole frame; 0 is full
    int grade;   // `quality` as a rank, from 0 for the best
} Choice;

// The resolution that the time of drawing calls for. Views that share pictures share this.
typedef struct {
    int step;
    int frames;         // at this step
    double time;        // of a whole frame at this step
    double finer_time;  // the same at the step before, while this one is on trial; else 0
    double futile_time; // up to this, fewer pixels were found not to help
    uint64_t age;       // in frames
} Effort;

typedef struct {
    Effort effort;
    int level;
    int64_t changed_at;
    int64_t coarse_at; // when the canvas got a whole frame below the best; 0 if it shows none
    double weights[CODEC_COUNT];      // bytes of a large frame, were it of the best level
    double encode_times[CODEC_COUNT]; // of a whole frame, were it at full resolution
    int video_frames;                 // how many of those H.264's rests on
    double lead;                      // from the start of a frame until it can be sent
} Tuner;

// A stream of small edits keeps a view from settling, so what a camera's move left coarse would
// stay so. Once this holds, the next choice is a whole frame at the best quality, whatever the
// damage.
bool tuner_wants_touch_up(const Tuner *tuner, int64_t now);

// For a frame in which `damaged` of a picture's `pixels` have changed.
Choice tuner_choose(Tuner *tuner, const Downlink *link, Tolerance tolerance, size_t pixels,
                    size_t damaged, int64_t now);

typedef struct {
    Choice choice;
    size_t pixels, damaged, bytes;
    bool key;
    double draw_time, encode_time;
} Expense;

void tuner_record(Tuner *tuner, const Expense *expense);

// The canvas is exact.
void tuner_settle(Tuner *tuner);

// The side of a picture at that step. It is even, unless the step is 0.
int scaled_side(int side, int step);
// About the most that so many pixels of a render take as a PNG.
double png_bytes_for(size_t pixels);

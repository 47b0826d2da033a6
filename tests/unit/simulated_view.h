// A view whose camera moves at 60 Hz, on a simulated clock, renderer, link and client. It drives a
// Downlink and a Tuner as view.c does. Times are microseconds.
#pragma once

#include <glib.h>

#include "stream/tuner.h"

enum { SIMULATED_PIXELS = 1280 * 720 };

typedef struct {
    Choice choice;
    double bytes;
    int64_t input_at; // of the oldest input that it is the first to show
    int64_t due_at;   // when it is made; once sent, when its acknowledgement is back
} SimulatedFrame;

typedef struct {
    // These may change between runs.
    Tolerance tolerance;
    double megabits, round_trip;
    double client_delay;             // the most by which an acknowledgement is late
    double jpeg_bytes;               // of a frame at its best; H.264 takes an eighth
    double geometry_time, fill_time; // to draw one; only the second shrinks with its pixels
    double video_time;               // to encode one as H.264

    Downlink link;
    Tuner tuner;
    int64_t now, input_at, drawn_at, wire_free_at;
    uint64_t started;
    SimulatedFrame frames[MOST_IN_FLIGHT];
} SimulatedView;

// Of the frames that were sent during one run.
typedef struct {
    double frames_a_second;
    double worst_lag; // from an input to the frame's arrival, with half the round trip each way
    int most_in_flight;
    int changes; // of codec, quality or resolution
    Choice last;
} Showing;

Showing simulate(SimulatedView *view, GRand *random, int seconds);

// What the way to one client is like, judged by the frames sent and acknowledged: how many frames
// may be in flight, and when the next would meet no queue. Times are microseconds on the caller's
// clock. A zeroed Downlink has sent nothing.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { FEWEST_IN_FLIGHT = 2, MOST_IN_FLIGHT = 8, LINK_SAMPLES = 12 };

typedef struct {
    int64_t sent_at;
    double bytes;
} Flight;

typedef struct {
    double bytes;
    double busy, round_trip; // how long the link took over them, and how long the answer did
} LinkSample;

typedef struct {
    uint64_t sent, acknowledged; // frames count from 1
    int64_t round_trip;          // with no queue; 0 until one is measured
    double rate;                 // bytes a microsecond; 0 until it is known

    Flight flights[MOST_IN_FLIGHT];
    LinkSample samples[LINK_SAMPLES];
    size_t sample_count;
    int64_t answered_at, latest_round_trip; // of the last acknowledgement
    double round_trip_bytes;                // of the frame that gave `round_trip`
    int64_t doubt;                          // for how long every answer has taken longer
    uint64_t probe;                         // a frame that was held back to measure it afresh
    int overlaps;                           // signs that frames travel side by side
    double usual_bytes;
} Downlink;

// Gives the frame's number.
uint64_t link_send(Downlink *link, size_t bytes, int64_t now);
// It must have been sent. Covers the earlier frames too.
void link_acknowledge(Downlink *link, uint64_t frame, int64_t now);

// Whether one more frame may go, after `unsent` others.
bool link_has_room(const Downlink *link, size_t unsent);
// How long a frame should wait, if `unsent` others go before it.
int64_t link_wait(const Downlink *link, size_t unsent, int64_t now);

// How long so many bytes keep it busy; 0 if its rate is unknown.
double link_time_for(const Downlink *link, double bytes);
// Whether a message of that size may hold up what follows for long enough to be felt.
bool link_is_blocked_by(const Downlink *link, double bytes);

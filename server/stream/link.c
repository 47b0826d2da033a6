#include "stream/link.h"

#include <glib.h>
#include <math.h>

enum {
    FRAME_INTERVAL_US = G_USEC_PER_SEC / 60,
    LONG_ROUND_TRIP_US = 25000,
    LONGEST_WAIT_US = 500000,
    FELT_DELAY_US = 200000,
    MOST_DOUBT_US = 3 * G_USEC_PER_SEC,
};

// A client's own delays drown the time of a small frame, unless the link is very slow.
enum { TELLING_BYTES = 8000, TELLING_TIME_US = 10000, TELLING_QUEUE_US = 50000 };
enum { FEWEST_SAMPLES = 3, FEWEST_SAMPLED_BYTES = 4000, FEWEST_OVERLAPS = 4 };
enum { LARGE_FRAME_BYTES = 50000 };

static const Flight *flight_of(const Downlink *link, uint64_t frame) {
    return &link->flights[frame % MOST_IN_FLIGHT];
}

double link_time_for(const Downlink *link, double bytes) {
    return link->rate > 0 ? bytes / link->rate : 0;
}

// The route may have grown longer, which looks like a queue that never drains.
static bool needs_probe(const Downlink *link) {
    return link->doubt > MOST_DOUBT_US;
}

uint64_t link_send(Downlink *link, size_t bytes, int64_t now) {
    // No frame is held back for long enough to let a longer queue drain.
    bool unqueued = link->sent == link->acknowledged ||
                    link->latest_round_trip - link->round_trip < LONGEST_WAIT_US;
    link->flights[++link->sent % MOST_IN_FLIGHT] = (Flight){now, (double)bytes};
    link->usual_bytes += ((double)bytes - link->usual_bytes) / 2;
    if (unqueued && needs_probe(link)) {
        link->probe = link->sent;
        link->doubt = 0;
    }
    return link->sent;
}

// The slowest sample is left out, as a client may pause. No rate is below one that was achieved.
static double estimate_rate(const Downlink *link) {
    double bytes = 0, busy = 0, achieved = 0;
    const LinkSample *slowest = link->samples;
    for (size_t i = 0; i < MIN(link->sample_count, LINK_SAMPLES); i++) {
        const LinkSample *sample = &link->samples[i];
        bytes += sample->bytes;
        busy += sample->busy;
        achieved = fmax(achieved, sample->bytes / sample->round_trip);
        slowest = sample->busy * slowest->bytes > slowest->busy * sample->bytes ? sample : slowest;
    }
    bytes -= slowest->bytes;
    return link->sample_count < FEWEST_SAMPLES || bytes < FEWEST_SAMPLED_BYTES
               ? 0
               : fmax(achieved, bytes / fmax(busy - slowest->busy, 1));
}

// The shortest round trip includes its frame's own time on the link, which would make the link seem
// faster. Taking all of that off would let a client's delays drag the rate down without end.
static int64_t empty_round_trip(const Downlink *link) {
    double own = fmin(link_time_for(link, link->round_trip_bytes), (double)link->round_trip);
    return link->round_trip - (int64_t)(own / 2);
}

static void sample_rate(Downlink *link, uint64_t frame, int64_t now) {
    double bytes = 0;
    for (uint64_t each = link->acknowledged + 1; each <= frame; each++) {
        bytes += flight_of(link, each)->bytes;
    }
    int64_t sent_at = flight_of(link, link->acknowledged + 1)->sent_at;
    int64_t earliest = sent_at + empty_round_trip(link);
    if (bytes >= TELLING_BYTES || link_time_for(link, bytes) >= TELLING_TIME_US ||
        (bytes > 0 && link->answered_at - earliest >= TELLING_QUEUE_US)) {
        link->samples[link->sample_count++ % LINK_SAMPLES] =
            (LinkSample){bytes, (double)MAX(now - MAX(earliest, link->answered_at), 0),
                         (double)MAX(now - sent_at, 1)};
        link->rate = estimate_rate(link);
    }
}

// On a long way, two frames in flight keep their distance and each takes the usual time. A client
// that is merely late answers both at once, or takes twice as long over the second.
static bool overlapped(const Downlink *link, uint64_t frame, int64_t now) {
    int64_t sent_at = flight_of(link, frame)->sent_at;
    int64_t sent_apart = sent_at - (link->answered_at - link->latest_round_trip);
    return frame == link->acknowledged + 1 && sent_at < link->answered_at &&
           now - link->answered_at >= MAX(sent_apart / 2, FRAME_INTERVAL_US / 4) &&
           now - sent_at <= link->round_trip * 3 / 2;
}

void link_acknowledge(Downlink *link, uint64_t frame, int64_t now) {
    if (frame <= link->acknowledged) {
        return;
    }
    int64_t round_trip = MAX(now - flight_of(link, frame)->sent_at, 1);
    if (link->round_trip == 0 || round_trip < link->round_trip ||
        (link->probe > link->acknowledged && link->probe <= frame)) {
        link->round_trip = round_trip;
        link->round_trip_bytes = flight_of(link, frame)->bytes;
    }
    // Time in which nothing is sent, or the client is paused, says nothing against it.
    bool holds = round_trip <= link->round_trip * 5 / 4 + FRAME_INTERVAL_US;
    link->doubt = holds ? 0 : link->doubt + MIN(now - link->answered_at, LONGEST_WAIT_US);
    sample_rate(link, frame, now);
    link->overlaps = link->round_trip < LONG_ROUND_TRIP_US
                         ? 0
                         : MIN(link->overlaps + overlapped(link, frame, now), FEWEST_OVERLAPS);
    link->acknowledged = frame;
    link->answered_at = now;
    link->latest_round_trip = round_trip;
}

// Enough to fill the round trip, and one that is being made.
static size_t window_of(const Downlink *link) {
    double interval = fmax(FRAME_INTERVAL_US, link_time_for(link, link->usual_bytes));
    double frames = ceil((double)link->round_trip / interval) + 1;
    return link->overlaps < FEWEST_OVERLAPS
               ? FEWEST_IN_FLIGHT
               : (size_t)CLAMP(frames, FEWEST_IN_FLIGHT, MOST_IN_FLIGHT);
}

bool link_has_room(const Downlink *link, size_t unsent) {
    return link->sent - link->acknowledged + unsent < window_of(link);
}

int64_t link_wait(const Downlink *link, size_t unsent, int64_t now) {
    if (link->rate == 0 || link->sent + unsent == link->acknowledged) {
        return 0;
    }
    // Counting from the last acknowledgement keeps errors in the rate from adding up.
    double free_at = (double)(link->answered_at - link->round_trip);
    for (uint64_t frame = link->acknowledged + 1; frame <= link->sent; frame++) {
        const Flight *flight = flight_of(link, frame);
        free_at = fmax(free_at, (double)flight->sent_at) + link_time_for(link, flight->bytes);
    }
    if (unsent > 0) {
        free_at =
            fmax(free_at, (double)now) + link_time_for(link, link->usual_bytes * (double)unsent);
    }
    if (needs_probe(link)) {
        free_at += (double)(link->latest_round_trip - link->round_trip);
    }
    free_at = fmin(free_at, (double)(flight_of(link, link->sent)->sent_at + LONGEST_WAIT_US));
    return MAX((int64_t)free_at - now, 0);
}

bool link_is_blocked_by(const Downlink *link, double bytes) {
    // A large first frame that has had no answer may well be still on its way.
    if (link->acknowledged == 0) {
        return flight_of(link, 1)->bytes >= LARGE_FRAME_BYTES;
    }
    // The first few frames all seem to take the round trip alone, whatever the rate.
    return link->sample_count < LINK_SAMPLES && link->round_trip >= LONG_ROUND_TRIP_US
               ? true
               : link_time_for(link, bytes) > FELT_DELAY_US;
}

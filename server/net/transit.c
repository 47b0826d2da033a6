#include "net/transit.h"

// Clients are weighed each time that this share of the limit has been added.
enum { AUDITS_A_LIMIT = 16 };

void transit_grow(Site *site, size_t bytes) {
    site->growth += bytes;
    if (site->growth > site->options.limits->transit_bytes / AUDITS_A_LIMIT && !site->audit.place) {
        loop_start_timer(site->loop, &site->audit, 0);
    }
}

// Size alone would single out a large transfer that is going well, and age alone a steady stream.
static double blame(const Burden *burden, int64_t now) {
    return (double)burden->bytes * (double)(now - burden->since + 1);
}

// NULL if they fit. The largest is not counted, so one client can do all that its own limits allow.
static Burden *find_culprit(const Scales *scales, uint64_t limit) {
    int64_t now = g_get_monotonic_time();
    size_t total = 0, largest = 0;
    Burden *worst = NULL;
    LIST_EACH (burden, &scales->burdens) {
        total += burden->bytes;
        largest = MAX(largest, burden->bytes);
        worst = !worst || blame(burden, now) > blame(worst, now) ? burden : worst;
    }
    return total - largest > limit ? worst : NULL;
}

void transit_audit(void *data) {
    Site *site = data;
    site->growth = 0;
    Scales scales = {.counted = g_hash_table_new(NULL, NULL)};
    connections_weigh(site, &scales);
    peers_weigh(site, &scales);
    for (Burden *culprit; (culprit = find_culprit(&scales, site->options.limits->transit_bytes));) {
        culprit->shed(culprit->client);
        culprit->bytes = 0;
    }
    g_hash_table_unref(scales.counted);
    list_free(&scales.burdens);
}

// Histograms, and Prometheus' text format. Whoever does the work keeps its own counts, on one
// thread.
#pragma once

#include <glib.h>
#include <stdint.h>

enum { HISTOGRAM_BOUNDS = 14 };

// Of durations. Zeroed is empty.
typedef struct {
    uint64_t count, within[HISTOGRAM_BOUNDS]; // those above the bound before, up to this one
    double seconds;
} Histogram;

void histogram_add(Histogram *histogram, double seconds);
// `start` is from g_get_monotonic_time.
void histogram_add_since(Histogram *histogram, int64_t start);

// The samples of one name, which must be written with no other's between.
typedef struct {
    GString *out;
    const char *name;
    const char *label; // NULL if it has just one sample
} Family;

// Writes its head. The name gets "diorama_" in front, and one that ends in "_total" is a counter's.
Family metrics_numbers(GString *out, const char *name, const char *label, const char *help);
Family metrics_histograms(GString *out, const char *name, const char *label, const char *help);

// `which` is the label's value.
void family_put(Family family, const char *which, double value);
void family_put_histogram(Family family, const char *which, const Histogram *histogram);

// A family with no label.
void metrics_put(GString *out, const char *name, double value, const char *help);

#include "base/metrics.h"

static const double BOUNDS[HISTOGRAM_BOUNDS] = {0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05,
                                                0.1,    0.25,  0.5,    1,     2.5,  10,    60};

void histogram_add(Histogram *histogram, double seconds) {
    histogram->count++;
    histogram->seconds += seconds;
    for (size_t i = 0; i < HISTOGRAM_BOUNDS; i++) {
        if (seconds <= BOUNDS[i]) {
            histogram->within[i]++;
            return;
        }
    }
}

void histogram_add_since(Histogram *histogram, int64_t start) {
    histogram_add(histogram, (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC);
}

static Family begin(Family family, const char *type, const char *help) {
    g_string_append_printf(family.out, "# HELP diorama_%s %s\n# TYPE diorama_%s %s\n", family.name,
                           help, family.name, type);
    return family;
}

Family metrics_numbers(GString *out, const char *name, const char *label, const char *help) {
    return begin((Family){out, name, label}, g_str_has_suffix(name, "_total") ? "counter" : "gauge",
                 help);
}

Family metrics_histograms(GString *out, const char *name, const char *label, const char *help) {
    return begin((Family){out, name, label}, "histogram", help);
}

static void add_label(GString *labels, const char *name, const char *value) {
    g_autofree char *text = g_utf8_make_valid(value, -1);
    g_autoptr(GString) escaped = g_string_new(text);
    g_string_replace(escaped, "\\", "\\\\", 0);
    g_string_replace(escaped, "\"", "\\\"", 0);
    g_string_replace(escaped, "\n", "\\n", 0);
    g_string_append_printf(labels, "%c%s=\"%s\"", labels->len > 0 ? ',' : '{', name, escaped->str);
}

// `bound` may be NULL.
static void put_sample(Family family, const char *suffix, const char *which, const char *bound,
                       double value) {
    g_autoptr(GString) labels = g_string_new(NULL);
    if (family.label) {
        add_label(labels, family.label, which);
    }
    if (bound) {
        add_label(labels, "le", bound);
    }
    g_string_append_printf(family.out, "diorama_%s%s%s%s %.15g\n", family.name, suffix, labels->str,
                           labels->len > 0 ? "}" : "", value);
}

void family_put(Family family, const char *which, double value) {
    put_sample(family, "", which, NULL, value);
}

void family_put_histogram(Family family, const char *which, const Histogram *histogram) {
    uint64_t so_far = 0;
    for (size_t i = 0; i < HISTOGRAM_BOUNDS; i++) {
        char bound[16];
        g_snprintf(bound, sizeof bound, "%g", BOUNDS[i]);
        so_far += histogram->within[i];
        put_sample(family, "_bucket", which, bound, (double)so_far);
    }
    put_sample(family, "_bucket", which, "+Inf", (double)histogram->count);
    put_sample(family, "_sum", which, NULL, histogram->seconds);
    put_sample(family, "_count", which, NULL, (double)histogram->count);
}

void metrics_put(GString *out, const char *name, double value, const char *help) {
    family_put(metrics_numbers(out, name, NULL, help), NULL, value);
}

#include "base/limits.h"

#include <glib.h>
#include <string.h>
#include <unistd.h>

static uint64_t usable_memory(void) {
    uint64_t physical = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    g_autofree char *text = NULL;
    // A container's cap, which reads "max" when there is none.
    uint64_t cap = g_file_get_contents("/sys/fs/cgroup/memory.max", &text, NULL, NULL)
                       ? g_ascii_strtoull(text, NULL, 10)
                       : 0;
    return cap ? MIN(cap, physical) : physical;
}

Limits limits_default(void) {
#define LIMIT_INITIAL(name, initial) .name = (initial),
    Limits limits = {LIMIT_TABLE(LIMIT_INITIAL)};
    uint64_t memory = usable_memory();
    limits.memory_bytes = memory / 3 * 2;
    limits.transit_bytes = memory / 6;
    limits.import_memory_bytes = memory / 4;
    return limits;
}

bool limits_set(Limits *limits, const char *assignment, Error *error) {
    g_auto(GStrv) halves = g_strsplit(assignment, "=", 2);
    guint64 value = 0;
    if (g_strv_length(halves) != 2 ||
        !g_ascii_string_to_unsigned(halves[1], 10, 1, UINT64_C(1) << 40, &value, NULL)) {
        return fail(error, ERROR_INVALID, "--limit takes NAME=POSITIVE_INTEGER, not '%s'",
                    assignment);
    }
#define LIMIT_ASSIGN(name, initial)                                                                \
    if (strcmp(halves[0], #name) == 0) {                                                           \
        limits->name = value;                                                                      \
        return true;                                                                               \
    }
    LIMIT_TABLE(LIMIT_ASSIGN)
#define LIMIT_NAME(name, initial) " " #name
    return fail(error, ERROR_INVALID, "there is no limit '%s'; there are:%s", halves[0],
                LIMIT_TABLE(LIMIT_NAME));
}

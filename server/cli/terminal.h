// What the commands tell a person, on standard error.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// One line. Control characters are escaped, since a model or a server may have supplied them.
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

// A line that redraws itself. It shows only on a terminal, and only once the work has proved long.
typedef struct {
    bool enabled, shown;
    int64_t started, drawn;
    char label[48];
    double fraction; // negative if it is not known
} Progress;

Progress progress_new(bool wanted);
void progress_set(Progress *progress, double fraction, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
// Call it while waiting.
void progress_draw(Progress *progress);
// Call it before anything else is printed.
void progress_erase(Progress *progress);

#include "base/log.h"

#include <glib.h>
#include <stdio.h>
#include <time.h>

void log_line(const char *level, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *escaped = g_strescape(g_strchomp(message), "\"");
    char stamp[32];
    time_t now = time(NULL);
    strftime(stamp, sizeof stamp, "%FT%TZ", gmtime_r(&now, &(struct tm){0}));
    fprintf(stderr, "%s %s: %s\n", stamp, level, escaped);
}

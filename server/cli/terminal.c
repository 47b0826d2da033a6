#include "cli/terminal.h"

#include <glib.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { LONG_WORK_US = 400 * 1000, REDRAW_US = 100 * 1000, BAR_CELLS = 24, RUNNER_CELLS = 4 };

#define ERASE_LINE "\r\033[K"

void say(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *text = g_utf8_make_valid(raw, -1);
    g_autoptr(GString) line = g_string_new(NULL);
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (g_unichar_iscntrl(character)) {
            g_string_append_printf(line, "\\x%02x", character);
        } else {
            g_string_append_unichar(line, character);
        }
    }
    fprintf(stderr, "%s\n", line->str);
}

Progress progress_new(bool wanted) {
    return (Progress){wanted && isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0,
                      .started = g_get_monotonic_time()};
}

void progress_set(Progress *progress, double fraction, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(progress->label, sizeof progress->label, format, arguments);
    va_end(arguments);
    progress->fraction = fraction;
    progress_draw(progress);
}

// Work of unknown length gets a runner.
static void fill_bar(char bar[BAR_CELLS + 1], double fraction, int64_t elapsed_us) {
    for (int cell = 0; cell < BAR_CELLS; cell++) {
        bool is_lit = fraction >= 0
                          ? cell < (int)(fraction * BAR_CELLS)
                          : (elapsed_us / REDRAW_US + BAR_CELLS - cell) % BAR_CELLS < RUNNER_CELLS;
        bar[cell] = is_lit ? '#' : '.';
    }
}

void progress_draw(Progress *progress) {
    int64_t now = g_get_monotonic_time(), elapsed = now - progress->started;
    if (!progress->enabled || elapsed < LONG_WORK_US || now - progress->drawn < REDRAW_US) {
        return;
    }
    progress->drawn = now;
    progress->shown = true;
    char bar[BAR_CELLS + 1] = {0};
    fill_bar(bar, progress->fraction, elapsed);
    g_autofree char *line =
        g_strdup_printf("[%s] %3d s  %s", bar, (int)(elapsed / G_USEC_PER_SEC), progress->label);
    // A line that wrapped could not be erased.
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    dprintf(STDERR_FILENO, ERASE_LINE "%.*s", window.ws_col - 1, line);
}

void progress_erase(Progress *progress) {
    if (progress->shown) {
        dprintf(STDERR_FILENO, ERASE_LINE);
        progress->shown = false;
    }
}

#include "base/log.h"

#include <stdio.h>
#include <unistd.h>

#include "base/json_writer.h"

// A process has one standard error, and so one of these.
static struct {
    LogFormat format;
    FILE *plain;   // what `stderr` was
    GString *line; // what libraries have printed since their last line break
} output;

// Those that could end the line, command a terminal, or turn the text around.
static bool is_unsafe(gunichar character) {
    GUnicodeType type = g_unichar_type(character);
    return type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT ||
           type == G_UNICODE_LINE_SEPARATOR || type == G_UNICODE_PARAGRAPH_SEPARATOR;
}

// JSON reads the escape as the character itself.
static void append_safely(GString *line, const char *raw) {
    g_autofree char *text = g_utf8_make_valid(raw, -1);
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (character <= G_MAXUINT16 && is_unsafe(character)) {
            g_string_append_printf(line, "\\u%04x", character);
        } else {
            g_string_append_unichar(line, character);
        }
    }
}

static void write_message(const char *level, const char *message) {
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *stamp = g_date_time_format(now, "%FT%T.%fZ");
    g_autoptr(GString) record = g_string_new(NULL);
    if (output.format == LOG_JSON) {
        json_open_object(record, NULL);
        json_put_string(record, "time", stamp);
        json_put_string(record, "level", level);
        json_put_string(record, "message", message);
        json_close_object(record);
    } else {
        g_string_printf(record, "%s %s: %s", stamp, level, message);
    }
    g_autoptr(GString) line = g_string_new(NULL);
    append_safely(line, record->str);
    g_string_append_c(line, '\n');
    G_GNUC_UNUSED ssize_t written = write(STDERR_FILENO, line->str, line->len);
}

void log_line(const char *level, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    write_message(level, g_strchomp(message));
}

// The stream's lock is held.
static ssize_t take_printed(void *unused G_GNUC_UNUSED, const char *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] != '\n') {
            g_string_append_c(output.line, bytes[i]);
        } else if (output.line->len > 0) {
            write_message("warning", output.line->str);
            g_string_truncate(output.line, 0);
        }
    }
    return (ssize_t)size;
}

static void take_glib_message(const char *domain, GLogLevelFlags level, const char *message,
                              void *unused G_GNUC_UNUSED) {
    if (level & (G_LOG_LEVEL_ERROR | G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING)) {
        log_line(level & G_LOG_LEVEL_WARNING ? "warning" : "error", "%s: %s",
                 domain ? domain : "diorama", message);
    }
}

// A pipe would catch more, but lose the last words of a crash.
void log_begin(LogFormat format) {
    output.format = format;
    output.plain = stderr;
    output.line = g_string_new(NULL);
    stderr = fopencookie(NULL, "w", (cookie_io_functions_t){.write = take_printed});
    setvbuf(stderr, NULL, _IONBF, 0);
    g_log_set_default_handler(take_glib_message, NULL);
}

// The stream stays open, since a library may have kept it.
void log_end(void) {
    fputc('\n', stderr);
    stderr = output.plain;
}

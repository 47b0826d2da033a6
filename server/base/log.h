// One line a message on standard error, from any thread. Control characters are escaped.
#pragma once

typedef enum { LOG_TEXT, LOG_JSON } LogFormat;

// Chooses the format, and makes each line that a library prints to `stderr` a message too. Call
// these while no other thread runs. The format outlasts log_end.
void log_begin(LogFormat format);
void log_end(void);

void log_line(const char *level, const char *format, ...) __attribute__((format(printf, 2, 3)));

#define log_info(...) log_line("info", __VA_ARGS__)
#define log_warning(...) log_line("warning", __VA_ARGS__)
#define log_error(...) log_line("error", __VA_ARGS__)

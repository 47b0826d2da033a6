// Text files as people save them: with a byte order mark, in UTF-16, with any line ending.
#pragma once

#include <glib.h>
#include <stdbool.h>

// The file without its byte order mark, and converted to UTF-8 if that mark said UTF-16.
GBytes *text_decode(GBytes *file);

// A name as UTF-8, for the caller to free. Bytes that are not UTF-8 are taken as Latin-1.
char *text_name(const char *raw);

typedef struct {
    const char *start, *next, *end;
    size_t number; // of the current line, from 1
    GString *line;
    char *rest; // what is left of the current line, with no space at either end
} TextLines;

// Borrows `text`.
TextLines text_lines(GBytes *text);
void text_lines_clear(TextLines *lines);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TextLines, text_lines_clear)

// The share of the text that lies behind, from 0 to 1.
double text_fraction(const TextLines *lines);

// Moves to the next line that is not blank. A no-break space is read as a space.
bool text_next_line(TextLines *lines);
// Appends the following lines for as long as this one ends with a backslash.
void text_join_continuations(TextLines *lines);
// Drops a comment that starts with '#' from what is left of the line.
void text_drop_comment(TextLines *lines);

// Takes the line's next word, which lasts until the next line; "" if there is none.
char *text_word(TextLines *lines);
// Takes the next word only if it is a number. A decimal comma will do.
bool text_number(TextLines *lines, double *value);
// Takes a number likewise, and appends a space and a spelling of it that assimp reads correctly.
bool text_copy_number(TextLines *lines, GString *out);
// Takes up to `most` numbers, and returns how many.
size_t text_numbers(TextLines *lines, double *values, size_t most);

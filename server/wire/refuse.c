// The messages for input that is not what it should be.
#include <string.h>

#include "wire/read.h"

enum { LONGEST_QUOTE = 60, LONGEST_NAME = 40, MOST_LISTED = 16 };

typedef struct {
    char text[LONGEST_QUOTE + sizeof "..."];
} Quote;

static Quote quote(JsonText text) {
    Quote quoted = {0};
    const char *end = NULL;
    g_utf8_validate_len(text.start, MIN(text.size, LONGEST_QUOTE), &end);
    g_snprintf(quoted.text, sizeof quoted.text, "%.*s%s", (int)(end - text.start), text.start,
               text.size > LONGEST_QUOTE ? "..." : "");
    return quoted;
}

bool wire_refuse(const Field *field, const char *wanted, JsonText text, Error *error) {
    Quote given = quote(text);
    return fail(error, ERROR_INVALID, "%s must be %s, not %s", field->name, wanted, given.text);
}

// Levenshtein's, ignoring letter case. `name` must be within LONGEST_NAME.
static size_t edit_distance(const char *given, const char *name) {
    size_t row[LONGEST_NAME + 1] = {0}, length = strnlen(name, LONGEST_NAME);
    for (size_t j = 0; j <= length; j++) {
        row[j] = j;
    }
    for (const char *c = given; *c; c++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (g_ascii_tolower(*c) != name[j - 1]);
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

// Levenshtein counts that slip as two, which is too many for a short name.
static bool swaps_two_letters(const char *given, const char *name) {
    while (*given && *given == *name) {
        given++;
        name++;
    }
    return given[0] && name[0] && given[0] == name[1] && given[1] == name[0] &&
           g_str_equal(given + 2, name + 2);
}

static const char *nearest_name(JsonText text, const char *const *names) {
    g_autofree char *given = text.size <= LONGEST_NAME ? json_read_string(text) : NULL;
    const char *nearest = NULL;
    size_t least = given && strlen(given) > 4 ? 3 : 2;
    for (; given && *names; names++) {
        size_t distance = swaps_two_letters(given, *names) ? 1 : edit_distance(given, *names);
        if (distance < least) {
            least = distance;
            nearest = *names;
        }
    }
    return nearest;
}

bool wire_refuse_unknown(const char *what, JsonText text, const char *const *names, Error *error) {
    Quote given = quote(text);
    const char *nearest = nearest_name(text, names);
    if (nearest) {
        return fail(error, ERROR_INVALID, "unknown %s %s; did you mean \"%s\"?", what, given.text,
                    nearest);
    }
    g_autofree char *listed = g_strjoinv(", ", (char **)names);
    size_t count = g_strv_length((char **)names);
    return fail(error, ERROR_INVALID, "unknown %s %s; %s%s", what, given.text,
                count == 0             ? "there are none"
                : count <= MOST_LISTED ? "the choices are "
                                       : "rpc.discover lists them all",
                count <= MOST_LISTED ? listed : "");
}

// Doubles to and from the text of JSON numbers, exactly.
//
// The C library does this with numbers of any length, which takes most of a large edit's time.
// For the magnitudes that scenes have, 128 bits are enough; the rest is left to it.
#pragma once

#include "base/json_text.h"

enum { JSON_NUMBER_ROOM = 40 };

// The nearest double, or not-a-number if the text is no number. The text must have been checked,
// and lie inside an array or an object.
double json_read_number(JsonText text);

// Writes the fewest digits that read back as the value, which must be finite, and returns how many
// bytes they take. They are not terminated.
size_t json_format_number(double value, char out[JSON_NUMBER_ROOM]);

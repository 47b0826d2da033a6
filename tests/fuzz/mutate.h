// Changes that keep an input's syntax, so that most runs get past the parser's first checks.
#pragma once

#include <stdint.h>

#include "base/json_text.h"

typedef size_t (*ByteMutation)(uint8_t *data, size_t size, size_t most);

typedef struct {
    char **words;
    guint word_count;
    ByteMutation change_bytes;
} Mutator;

// `dictionary` is the path of a file with one quoted word a line, or NULL.
Mutator mutator_new(const char *dictionary, ByteMutation mutation);

// A copy of the input with one change, which may bring in a part of the donor.
GString *mutate(const Mutator *mutator, JsonText input, JsonText donor, unsigned seed);

// What is known of a scene without loading it.
#pragma once

#include "store/batch.h"

#include "base/error.h"

typedef struct {
    char text[sizeof "00000000-0000-0000-0000-000000000000"];
} Epoch;

Epoch epoch_new(void);

typedef struct {
    Epoch epoch;
    uint64_t rev, nodes;
    uint64_t last_id_number; // so that the server never gives an id twice
    bool streaming;          // live revisions may have been announced that are not saved
} Summary;

// Fills the row's revision and body.
void summary_to_row(const Summary *summary, Row *state);

// A scene that was streaming gets a new epoch, since the numbers of its lost revisions come again.
Summary summary_from_row(const Row *state);

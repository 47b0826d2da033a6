// Which of the revisions after a step still stand. A step and the revision that takes it back
// cancel out; a redo after that stands on its own.
//
// In a run of undos nearly all that follows a step has cancelled out. So a sieve hands on the
// stretches of history where that is so, and the sieve of the next step down passes over them.
#pragma once

#include "document/revision.h"

typedef struct Sieve Sieve;

// Those later than `after`, up to and with `last`.
typedef struct {
    uint64_t after, last;
} Revisions;

// Immutable, and counted by reference.
typedef struct Gaps Gaps;

// These accept NULL.
void gaps_release(Gaps *gaps);
// How many revisions they span.
uint64_t gaps_size(const Gaps *gaps);

// `known` is NULL, or from the sieve of a later step of the same actor.
Sieve *sieve_new(uint64_t step, Gaps *known);
void sieve_free(Sieve *sieve);

// The next stretch that has to be read, of the revisions later than `after`.
Revisions sieve_wants(Sieve *sieve, uint64_t after);

// Takes those that are not live, in order, and the step's own too. Returns whether it takes back an
// earlier one of them.
bool sieve_cancels(Sieve *sieve, const Revision *revision, bool is_durable);

// The set of the steps that were read and have been taken back.
GHashTable *sieve_undone(const Sieve *sieve);

// A new reference.
Gaps *sieve_gaps(const Sieve *sieve);

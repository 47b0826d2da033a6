// Hashes and holds an upload as it arrives, in a file that has no name and so outlives nothing.
//
// Every call blocks. One thread at a time may use it.
#pragma once

#include "base/error.h"
#include "store/batch.h"

typedef struct Spool Spool;

// Borrows `folder`, and touches it only for an upload of several pieces.
Spool *spool_new(const char *folder);
void spool_free(Spool *spool);

bool spool_add(Spool *spool, GBytes *piece, Error *error);
// The caller owns the bytes, which can be read until the spool is freed.
bool spool_finish(Spool *spool, GBytes *last_piece, StoredAsset *asset, Error *error);

// Gives back the memory that reading those bytes has taken. It does not block.
void spool_rest(const Spool *spool);

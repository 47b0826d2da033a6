// What a server counts for its metrics. No label comes from a client, so their number is bounded.
#pragma once

#include "rpc/method.h"

Tally *tally_new(void);

// As it is answered. `error` is NULL on success.
void tally_call(Tally *tally, const Call *call, const Error *error);
// As it is sent.
void tally_frame(Tally *tally, const Frame *frame);

void tally_write(const Tally *tally, GString *out);

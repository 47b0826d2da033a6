// The fuzz targets. Each takes any bytes, and aborts if the product breaks a promise.
//
// An input is a list of pieces, with PIECE_BREAK between them, so that seeds can be read and
// edited.
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "base/json_text.h"

#define FUZZ_TARGETS(X)                                                                            \
    X(messages) X(ops) X(edits) X(http) X(records) X(gltf) X(openflight) X(files)

typedef void FuzzTarget(GBytes *input);

#define FUZZ_DECLARATION(name) FuzzTarget fuzz_##name;
FUZZ_TARGETS(FUZZ_DECLARATION)

// Also makes every failed check abort. It ends the process if there is no such target.
FuzzTarget *fuzz_begin(const char *name);

#define require(condition, ...) ((condition) ? (void)0 : fuzz_fail(__VA_ARGS__))
G_NORETURN void fuzz_fail(const char *format, ...) G_GNUC_PRINTF(1, 2);
void require_same(const char *what, const char *actual, const char *expected);

#define PIECE_BREAK "\n%%\n"

// Each is a copy, so that reading past its end is seen. There is at least one.
GPtrArray *pieces_of(GBytes *input);

// Copies of what lies before and after the first `mark`. Without one, `after` is NULL.
GBytes *piece_cut(GBytes *piece, char mark, GBytes **after);
// For the caller to free.
char *piece_text(GBytes *piece);
bool piece_starts(GBytes *piece, const char *start);

// A copy in which "sha256:#0" to "sha256:#9" are the names of those assets, so that an asset can
// change and still be named.
GBytes *piece_name_assets(GBytes *piece, const GPtrArray *assets);

// Frames JSON and an attachment, which may be NULL, as in base/message.h.
GBytes *piece_frame(GBytes *json, GBytes *attachment);

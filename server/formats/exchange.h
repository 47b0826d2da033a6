// What the server and the reader executable say to each other, framed as in base/message.h.
//
//     diorama-import SECONDS MEMORY_BYTES <request >reply 3<>progress
//
// request  {"main"?, "group", "decode_images", "files": [{"name", "offset", "size"}]}, then the
// files reply    {"main", "up", "warnings": [], "assets": [{"offset", "size"}], "ops": []}, then
// the assets
//          or {"error": {"kind", "message", "field", "models": []}}
// progress one ImportProgress, which the reader overwrites as it goes
//
// Standard input is a file, which the reader maps. It exits with 0 after either kind of reply.
#pragma once

#include <stdint.h>

#include <stdalign.h>

#include "base/json_text.h"

// In the order that they come. The reader's are unpacking and reading.
typedef enum {
    STAGE_WAITING,
    STAGE_UNPACKING,
    STAGE_READING,
    STAGE_CHECKING,
    STAGE_ADDING,
} ImportStage;

#define FRACTION_UNKNOWN (-1.0F)

// Aligned, so that it is stored in one piece.
typedef struct {
    alignas(8) uint32_t stage;
    float fraction; // of the stage
} ImportProgress;

enum { EXCHANGE_EXIT_NO_MEMORY = 3, EXCHANGE_PROGRESS_FD = 3 };

// The part of `attachment` that {"offset", "size"} names, or NULL if there is no such part.
GBytes *exchange_slice(const cJSON *range, GBytes *attachment);

// Writes those two members for bytes that lie at `*offset`, and moves that past them.
void exchange_put_range(GString *json, size_t *offset, GBytes *bytes);

// False, with errno set, unless all of it was written.
bool exchange_write(int fd, const void *data, size_t size);

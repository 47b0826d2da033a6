// What the server and the reader executable say to each other, framed as in base/message.h.
//
//     diorama-import SECONDS MEMORY_BYTES <request >reply
//
// request  {"main", "format", "group", "files": [{"name", "offset", "size"}]}, then the files
// reply    {"up", "warnings": [], "assets": [{"offset", "size"}], "ops": []}, then the assets
//          or {"error": {"kind", "message"}}
//
// Standard input is a file, which the reader maps. It exits with 0 after either kind of reply.
#pragma once

#include "base/json_text.h"

enum { EXCHANGE_EXIT_NO_MEMORY = 3 };

// The part of `attachment` that {"offset", "size"} names, or NULL if there is no such part.
GBytes *exchange_slice(const cJSON *range, GBytes *attachment);

// False, with errno set, unless all of it was written.
bool exchange_write(int fd, const void *data, size_t size);

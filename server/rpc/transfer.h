// Assets that go in or out piece by piece, so that one of any size takes little memory. The token,
// which may be NULL, is checked again as they go. Main thread only.
#pragma once

#include "rpc/server.h"

// Fails unless the token now has that role, which `action` needs.
Grant *transfer_admit(const Server *server, const char *token, Role role, const char *action,
                      Error *error);

typedef struct Upload Upload;

typedef struct {
    void *data;
    // Bytes that are already on their way may still be added.
    void (*pause)(void *data, bool paused);
    // Comes once: when the asset is safe on disk, or as soon as it cannot be.
    void (*done)(void *data, const Digest *digest, uint64_t size, const Error *error);
} Uploader;

// `expected` is its size, or 0 if that is not known. NULL on failure.
Upload *upload_begin(Server *server, const char *token, uint64_t expected, Uploader uploader,
                     Error *error);
void upload_add(Upload *upload, const void *bytes, size_t size);
void upload_finish(Upload *upload);
// Cancels it, unless it is done. The uploader hears no more.
void upload_release(Upload *upload);

// `piece` runs from the start that was asked for, and is empty only at or past the asset's end.
typedef void (*PieceFunction)(void *data, GBytes *piece, uint64_t whole_size, const Error *error);

// `done` comes later, and `token` must last until then.
void download_piece(Server *server, const char *token, const Digest *digest, uint64_t start,
                    PieceFunction done, void *data);

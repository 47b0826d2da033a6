// The messages waiting to go to one client, handed out in pieces.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Outgoing Outgoing;

// A zeroed outbox is empty.
typedef struct {
    GQueue messages;
    size_t bytes;
    size_t taken;            // of the first message
    const Outgoing *largest; // since the last such was sent
} Outbox;

typedef struct {
    size_t size;
    bool binary, first, last;
} Piece;

// Takes over `json` and retains `attachment`, which may be NULL.
void outbox_push(Outbox *outbox, GString *json, GBytes *attachment);

// The bytes waiting, but for one message, so that a reply of any size fits within a limit.
size_t outbox_backlog(const Outbox *outbox);

// Moves the next bytes of the first message into `buffer`. The outbox must not be empty.
Piece outbox_take(Outbox *outbox, unsigned char *buffer, size_t capacity);

void outbox_clear(Outbox *outbox);

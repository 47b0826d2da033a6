// The messages waiting to go to one client, handed out as WebSocket frames.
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

// Takes over `json` and retains `attachment`, which may be NULL.
void outbox_push(Outbox *outbox, GString *json, GBytes *attachment);

// The bytes waiting, but for one message, so that a reply of any size fits within a limit.
size_t outbox_backlog(const Outbox *outbox);

// The memory that it takes. An attachment counts only if it is not in `counted`, which it joins.
size_t outbox_weigh(const Outbox *outbox, GHashTable *counted);

// Moves as many frames into `buffer` as fit, so that small messages share one write, and returns
// their size. A message that is too large goes in fragments.
size_t outbox_take(Outbox *outbox, unsigned char *buffer, size_t capacity);

void outbox_clear(Outbox *outbox);

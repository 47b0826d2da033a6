#include "net/outbox.h"

#include <string.h>

#include "base/message.h"

// The two parts are never joined: an attachment may be large, and shared between clients.
struct Outgoing {
    GString *head;
    GBytes *attachment;
    size_t size;
};

static void outgoing_free(void *data) {
    Outgoing *message = data;
    g_string_free(message->head, true);
    g_clear_pointer(&message->attachment, g_bytes_unref);
    g_free(message);
}

void outbox_push(Outbox *outbox, GString *json, GBytes *attachment) {
    Outgoing *message = g_new(Outgoing, 1);
    if (attachment) {
        message_make_head(json);
        *message =
            (Outgoing){json, g_bytes_ref(attachment), json->len + g_bytes_get_size(attachment)};
    } else {
        *message = (Outgoing){json, NULL, json->len};
    }
    g_queue_push_tail(&outbox->messages, message);
    outbox->bytes += message->size;
    if (!outbox->largest || message->size > outbox->largest->size) {
        outbox->largest = message;
    }
}

size_t outbox_backlog(const Outbox *outbox) {
    return outbox->bytes - (outbox->largest ? outbox->largest->size : 0);
}

Piece outbox_take(Outbox *outbox, unsigned char *buffer, size_t capacity) {
    Outgoing *message = g_queue_peek_head(&outbox->messages);
    size_t start = outbox->taken, end = MIN(start + capacity, message->size);
    size_t split = CLAMP(message->head->len, start, end);
    if (start < split) {
        memcpy(buffer, message->head->str + start, split - start);
    }
    if (split < end) {
        const char *attachment = g_bytes_get_data(message->attachment, NULL);
        memcpy(buffer + (split - start), attachment + (split - message->head->len), end - split);
    }
    Piece piece = {end - start, message->attachment != NULL, start == 0, end == message->size};
    outbox->taken = piece.last ? 0 : end;
    if (piece.last) {
        outbox->bytes -= message->size;
        outbox->largest = outbox->largest == message ? NULL : outbox->largest;
        outgoing_free(g_queue_pop_head(&outbox->messages));
    }
    return piece;
}

void outbox_clear(Outbox *outbox) {
    g_queue_clear_full(&outbox->messages, outgoing_free);
    *outbox = (Outbox){0};
}

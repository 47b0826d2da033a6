#include "net/outbox.h"

#include <stdint.h>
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

size_t outbox_weigh(const Outbox *outbox, GHashTable *counted) {
    size_t bytes = 0;
    for (const GList *place = outbox->messages.head; place; place = place->next) {
        const Outgoing *message = place->data;
        bytes +=
            sizeof *place + sizeof *message + sizeof *message->head + message->head->allocated_len;
        if (message->attachment && g_hash_table_add(counted, message->attachment)) {
            bytes += g_bytes_get_size(message->attachment);
        }
    }
    return bytes;
}

// RFC 6455, section 5.2. libwebsockets would frame only one message for each write.
enum { FRAME_CONTINUATION = 0, FRAME_TEXT = 1, FRAME_BINARY = 2, FRAME_FINAL = 0x80 };
enum { LENGTH_IN_2_BYTES = 126, LENGTH_IN_8_BYTES = 127, LONGEST_HEADER = 10 };

static unsigned char *put_header(unsigned char *at, int kind, uint64_t size) {
    int length_bytes = size < LENGTH_IN_2_BYTES ? 0 : size <= UINT16_MAX ? 2 : 8;
    *at++ = (unsigned char)kind;
    *at++ = length_bytes == 0   ? (unsigned char)size
            : length_bytes == 2 ? LENGTH_IN_2_BYTES
                                : LENGTH_IN_8_BYTES;
    while (length_bytes-- > 0) {
        *at++ = (unsigned char)(size >> 8 * length_bytes);
    }
    return at;
}

// Frames the first message up to `end`, and returns where the frame ends.
static unsigned char *take_frame(Outbox *outbox, unsigned char *at, size_t end) {
    Outgoing *message = g_queue_peek_head(&outbox->messages);
    size_t start = outbox->taken, split = CLAMP(message->head->len, start, end);
    bool last = end == message->size;
    int kind = start > 0 ? FRAME_CONTINUATION : message->attachment ? FRAME_BINARY : FRAME_TEXT;
    at = put_header(at, kind | (last ? FRAME_FINAL : 0), end - start);
    if (start < split) {
        at = mempcpy(at, message->head->str + start, split - start);
    }
    if (split < end) {
        const char *attachment = g_bytes_get_data(message->attachment, NULL);
        at = mempcpy(at, attachment + (split - message->head->len), end - split);
    }
    outbox->taken = last ? 0 : end;
    if (last) {
        outbox->bytes -= message->size;
        outbox->largest = outbox->largest == message ? NULL : outbox->largest;
        outgoing_free(g_queue_pop_head(&outbox->messages));
    }
    return at;
}

size_t outbox_take(Outbox *outbox, unsigned char *buffer, size_t capacity) {
    size_t used = 0;
    for (const Outgoing *message; (message = g_queue_peek_head(&outbox->messages));) {
        if (used > 0 && used + LONGEST_HEADER + message->size - outbox->taken > capacity) {
            break;
        }
        size_t end = MIN(message->size, outbox->taken + capacity - LONGEST_HEADER);
        used = (size_t)(take_frame(outbox, buffer + used, end) - buffer);
    }
    return used;
}

void outbox_clear(Outbox *outbox) {
    g_queue_clear_full(&outbox->messages, outgoing_free);
    *outbox = (Outbox){0};
}

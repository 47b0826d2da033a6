// What the connections of one server share. Private to this folder.
#pragma once

#include <libwebsockets.h>

#include "net/net.h"

enum {
    READ_BYTES = 64 << 10,
    // Holds most frames whole, so that each costs one system call.
    FRAGMENT_BYTES = 256 << 10,
};

typedef struct {
    NetOptions options;
    Loop *loop;
    GQueue connections;
    size_t session_count;
    size_t socket_count; // WebSockets, those in their closing handshake too
    bool stopping;
    unsigned char fragment[LWS_PRE + FRAGMENT_BYTES];
} Site;

static inline Site *site_of(struct lws *wsi) {
    return lws_context_user(lws_get_context(wsi));
}

// The WebSocket half of the protocol callback. `connection` is the room that libwebsockets keeps
// for each socket.
int connection_handle(struct lws *wsi, enum lws_callback_reasons reason, Connection *connection,
                      const void *bytes, size_t size);
size_t connection_size(void);

// Ends the session, and closes the socket once what is queued has been sent.
void connection_close(Connection *connection, enum lws_close_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

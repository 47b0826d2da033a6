// Connections, as libwebsockets' loop sees them. Private to this folder.
#pragma once

#include <libwebsockets.h>

#include "net/site.h"

// The protocol's callback. `connection` is the room that libwebsockets keeps for each socket.
int connection_handle(struct lws *wsi, enum lws_callback_reasons reason, Connection *connection,
                      const void *bytes, size_t size);
size_t connection_size(void);

// Whether it is owed replies.
bool connection_is_busy(const Connection *connection);
// The bytes of the messages that have yet to be sent whole.
size_t connection_unsent(const Connection *connection);

// Ends the session, and closes the socket once what is queued has been sent.
void connection_close(Connection *connection, enum lws_close_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

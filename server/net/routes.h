// Decides what each HTTP request gets.
#pragma once

#include <libwebsockets.h>
#include <stdbool.h>

// Answers the request whose head has been read, after which the caller closes the connection.
// Returns true, having sent nothing, if it is to become a WebSocket instead.
bool routes_serve(struct lws *wsi);

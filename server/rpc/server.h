// The service, as the layer that carries messages sees it. Main thread only.
#pragma once

#include <glib.h>

#include "base/limits.h"
#include "base/loop.h"

typedef struct Server Server;
typedef struct Session Session;

// The strings and the limits must outlive the server.
typedef struct {
    const Limits *limits;
    const char *token;       // the admin's; NULL makes everyone an admin
    const char *reader_path; // the diorama-import executable
    bool example;            // start with the example scene
} ServerOptions;

// Starts threads and opens the render device. NULL on failure.
Server *server_new(const ServerOptions *options, Loop *loop, Error *error);
// Every session must be closed. Cancels the work under way, and runs the loop until it has ended.
void server_free(Server *server);

// The way back to one client. None of these may call into the session before it returns.
typedef struct {
    void *connection;
    // Queues one message, taking over `json`. With an attachment, which it retains, the message is
    // binary and framed as in base/message.h.
    void (*send)(void *connection, GString *json, GBytes *attachment);
    // Stops or resumes reading. Messages that are already on their way may still be received.
    void (*pause)(void *connection, bool paused);
    // The client has authenticated, or need not: lifts the limits on strangers.
    void (*trust)(void *connection);
} Transport;

// `bearer` is the token in the Authorization header, or NULL.
Session *session_open(Server *server, Transport transport, const char *bearer);
// One whole message, which it retains if it needs to.
void session_receive(Session *session, GBytes *message, bool binary);
// The transport is not used after this.
void session_close(Session *session);

#define DIORAMA_VERSION "0.1.0"

// WebSocket and HTTP on one port. Main thread only.
#pragma once

#include <openssl/types.h>

#include "base/limits.h"
#include "base/loop.h"
#include "net/access.h"
#include "net/connection.h"
#include "net/listener.h"

typedef struct Net Net;

// What these point to must outlive the Net.
typedef struct {
    const Limits *limits;
    Access access;
    SessionHandlers sessions;
    const struct Route *routes;  // of net/peer.h; ends with a zeroed one
    void *service;               // that those are given
    SSL_CTX *const *certificate; // of each client as it comes; NULL there for no TLS
} NetOptions;

// Takes over the listener's sockets. NULL on failure.
Net *net_new(const NetOptions *options, Listener *listener, Loop *loop, Error *error);
// Closes every session and request that is left.
void net_free(Net *net);

void net_write_metrics(const Net *net, GString *out);

// Serves, and drives the loop, until it has drained.
void net_run(Net *net);
// Takes no more work, and tells each client to reconnect once its calls have ended, or at the
// latest after so long.
void net_drain(Net *net, int64_t patience_us);

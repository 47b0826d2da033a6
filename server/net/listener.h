// Listening sockets. They are ours and not libwebsockets', which takes some loopback addresses to
// mean every interface, and does not say why a bind failed.
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/list.h"

typedef struct {
    LIST(int) sockets;
    uint16_t port;
    bool loopback; // no other machine can connect
    bool wildcard; // on every interface
} Listener;

// Listens on every address that `host` names. Port 0 takes a free one.
bool listener_open(Listener *listener, const char *host, uint16_t port, Error *error);
void listener_close(Listener *listener);

// What the clients of one server share. Private to this folder.
//
// The headers of libwebsockets and http-parser define the same names, so this includes neither.
#pragma once

#include "net/net.h"

enum {
    READ_BYTES = 64 << 10,
    // Holds most frames whole, so that each costs one system call.
    FRAGMENT_BYTES = 256 << 10,
    // What one client may be sent before the others have their turn.
    TURN_BYTES = 4 * FRAGMENT_BYTES,
    FRAME_HEAD_BYTES = 32,
};

typedef struct {
    NetOptions options;
    Loop *loop;
    struct lws_vhost *vhost;
    GQueue connections;
    size_t session_count;
    size_t socket_count; // WebSockets, those in their closing handshake too
    GQueue peers;
    int poller;           // of the peers' sockets
    size_t request_count; // those that have an attendant
    uint64_t received_bytes, sent_bytes;
    bool stopping;
    unsigned char fragment[FRAME_HEAD_BYTES + FRAGMENT_BYTES]; // holds nothing between turns
} Site;

// Every socket starts as a peer. It takes over `fd`. `address` is the client's, for the log.
void peers_add(Site *site, int fd, const char *address);
// A WatchFunction, for the site's poller.
bool peers_poll(int poller, void *unused);
void peers_close(Site *site);

// Takes over the socket. `handshake` is all that has been read from it.
void connection_adopt(Site *site, int fd, const GString *handshake);

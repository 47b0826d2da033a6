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
    EVENTS_AT_ONCE = 64,
};

#define IS_BEHIND                                                                                  \
    "the calls of clients that have left are past the limit transit_bytes; try again later"

typedef struct {
    NetOptions options;
    Loop *loop;
    struct lws_vhost *vhost;
    GQueue connections;
    size_t session_count;
    size_t socket_count;  // WebSockets, those in their closing handshake too
    int hangups;          // a poller, of the connections that have been paused
    GQueue peers;         // by when each last began a wait, a request or a response
    int poller;           // of the peers' sockets
    size_t request_count; // those that have an attendant
    uint64_t received_bytes, sent_bytes;
    uint64_t growth; // of what is in transit, since the last audit
    Timer audit;
    bool stopping;
    unsigned char fragment[FRAME_HEAD_BYTES + FRAGMENT_BYTES]; // holds nothing between turns
} Site;

// Every socket starts as a peer. It takes over `fd`. `address` is the client's, for the log.
void peers_add(Site *site, int fd, const char *address);
// A WatchFunction, for the site's poller.
void peers_poll(int poller, void *unused);
// These hang up on the first of its kind, and return whether there was one. One that has had a
// moment to make a request, and has none in progress that it has the right to:
bool peers_shed_idle(Site *site);
// One that is sending a body without having authenticated:
bool peers_shed_stranger(Site *site);
void peers_close(Site *site);

// Takes over the socket. `handshake` is all that has been read from it.
void connection_adopt(Site *site, int fd, const GString *handshake);
// A WatchFunction, for the site's hangups.
void connections_poll(int poller, void *unused);

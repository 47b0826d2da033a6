// One HTTP client, which makes one request after another. Main thread only.
#pragma once

#include "net/http.h"

typedef struct Peer Peer;

// Serves one method of the paths that match a pattern, in which * is any text.
typedef struct Route {
    enum http_method method; // GET also serves HEAD
    const char *pattern;
    // The head has been read and admitted. It calls peer_respond, or else peer_attend.
    void (*serve)(void *service, Peer *peer, const Request *request);
    bool is_instant; // it responds at once, so it is served however many requests are in progress
} Route;

// Whoever sees a request through. The peer and its request may be used until `end`.
typedef struct {
    void *data;
    bool is_stranger; // then the body has to come within hello_seconds
    // The body, in pieces. These two stop once it has responded. The first may be NULL.
    void (*receive)(void *data, const char *bytes, size_t size);
    void (*complete)(void *data);
    // What was written has gone, and the response promised more. May be NULL.
    void (*drained)(void *data);
    // The response has been sent, or the client has left.
    void (*end)(void *data);
    bool streams; // it holds only a piece or two of the body, and of the response, at a time
} Attendant;

// None of these calls the attendant before it returns.

// Asks for the body, if the client is waiting to be asked.
void peer_attend(Peer *peer, Attendant attendant);
// What has already been read from the socket is still received.
void peer_pause(Peer *peer, bool paused);
// Takes over what the response holds. Only the first for a request counts.
void peer_respond(Peer *peer, Response *response);
void peer_respond_text(Peer *peer, enum http_status status, const char *text);
// Some of the response's `more`, which it retains.
void peer_write(Peer *peer, GBytes *bytes);
// In place of a response, makes a WebSocket of it. Takes over the head that libwebsockets is to
// read, which lacks its last, blank line.
void peer_upgrade(Peer *peer, GString *handshake);
// Hangs up, which is all that can be said once a response has begun.
void peer_abort(Peer *peer);

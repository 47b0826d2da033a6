// Keeps what all clients together have half sent, or have left unread, within transit_bytes.
// Private to this folder.
#pragma once

#include "net/site.h"

// What one client has on its way.
typedef struct {
    size_t bytes;
    int64_t since; // when it last had nothing
    // Lets go of all that, and of the client.
    TaskFunction shed;
    void *client;
} Burden;

typedef struct {
    LIST(Burden) burdens;
    GHashTable *counted; // the attachments, which clients may share
} Scales;

// Each adds the burdens of its kind of client.
void connections_weigh(Site *site, Scales *scales);
void peers_weigh(Site *site, Scales *scales);

// So many bytes more are held for a client. Nobody is shed before this returns.
void transit_grow(Site *site, size_t bytes);
// For the site's `audit`.
void transit_audit(void *data);

// Accepts clients, as far as the process has descriptors for them. Private to this folder.
#pragma once

#include "net/site.h"

typedef struct Door Door;

// Also sets the process's limit on descriptors, so it comes before libwebsockets reads that.
Door *door_new(Site *site);
// Takes over the listener's sockets.
bool door_open(Door *door, Listener *listener);
// Every client's socket must have been closed.
void door_free(Door *door);

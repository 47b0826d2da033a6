// Decides who may make an HTTP request, and what serves it.
#pragma once

#include "net/peer.h"
#include "net/site.h"

// The request's head has been read.
void routes_serve(Site *site, Peer *peer, Request *request);

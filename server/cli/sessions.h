// Joins the network's connections to the server's sessions; neither knows the other.
#pragma once

#include "net/connection.h"
#include "rpc/server.h"

SessionHandlers sessions_of(Server *server);

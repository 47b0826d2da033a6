// Ends TLS. Each client gets a thread that passes its bytes to and from a plain socket, so the
// main thread does no cryptography, and serves that socket as it would any other.
#pragma once

#include <openssl/ssl.h>

// The client's socket, and both ends of the plain one.
enum { TUNNEL_DESCRIPTORS = 3 };

typedef struct Tunnels Tunnels;

Tunnels *tunnels_new(void);
// The plain sockets must be closed. Clients have a moment to take what is left.
void tunnels_free(Tunnels *tunnels);

// How many clients have one, which lasts a little longer than its plain socket.
size_t tunnels_count(Tunnels *tunnels);

// Takes over the client's socket, and returns the plain one, or -1. Neither blocks.
int tunnel_open(Tunnels *tunnels, SSL_CTX *context, int socket);

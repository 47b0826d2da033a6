#include "net/listener.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} Address;

static in_port_t *port_of(Address *address) {
    return address->any.sa_family == AF_INET ? &address->v4.sin_port : &address->v6.sin6_port;
}

static bool is_loopback(const Address *address) {
    return address->any.sa_family == AF_INET
               ? ntohl(address->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET
               : IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr);
}

static bool is_wildcard(const Address *address) {
    return address->any.sa_family == AF_INET ? address->v4.sin_addr.s_addr == htonl(INADDR_ANY)
                                             : IN6_IS_ADDR_UNSPECIFIED(&address->v6.sin6_addr);
}

// Returns 0 or an errno.
static int listen_on(Listener *listener, Address address, socklen_t size) {
    int fd = socket(address.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0) {
        return errno;
    }
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    *port_of(&address) = htons(listener->port);
    if (bind(fd, &address.any, size) || listen(fd, SOMAXCONN) ||
        getsockname(fd, &address.any, &size)) {
        int cause = errno;
        close(fd);
        return cause;
    }
    list_push(&listener->sockets, fd);
    listener->port = ntohs(*port_of(&address));
    listener->loopback &= is_loopback(&address);
    listener->wildcard |= is_wildcard(&address);
    return 0;
}

static bool is_repeat(const struct addrinfo *first, const struct addrinfo *entry) {
    for (; first != entry; first = first->ai_next) {
        if (first->ai_addrlen == entry->ai_addrlen &&
            memcmp(first->ai_addr, entry->ai_addr, entry->ai_addrlen) == 0) {
            return true;
        }
    }
    return false;
}

bool listener_open(Listener *listener, const char *host, uint16_t port, Error *error) {
    struct addrinfo *found = NULL;
    int status = getaddrinfo(host, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (status != 0) {
        return fail(error, ERROR_INVALID, "--host '%s' is no address: %s", host,
                    gai_strerror(status));
    }
    *listener = (Listener){.port = port, .loopback = true};
    int cause = 0;
    for (const struct addrinfo *entry = found; entry; entry = entry->ai_next) {
        if (is_repeat(found, entry)) {
            continue;
        }
        Address address = {0};
        memcpy(&address, entry->ai_addr, entry->ai_addrlen);
        cause = listen_on(listener, address, entry->ai_addrlen);
        // "localhost" may name ::1 on a machine without it, so other failures are passed over.
        if (cause == EADDRINUSE && port != 0) {
            listener_close(listener);
            break;
        }
    }
    freeaddrinfo(found);
    return listener->sockets.count > 0 ||
           fail(error, ERROR_INVALID, "cannot listen on %s port %d: %s; choose another %s", host,
                port, g_strerror(cause),
                cause == EADDRINUSE || cause == EACCES ? "--port" : "--host");
}

void listener_close(Listener *listener) {
    LIST_EACH (fd, &listener->sockets) {
        close(*fd);
    }
    list_free(&listener->sockets);
}

// Plain file descriptors in libwebsockets' poll loop.
#pragma once

#include <libwebsockets.h>
#include <stdbool.h>

// Called while `fd` can be read.
typedef void (*WatchFunction)(int fd, void *data);

// Every vhost that watch_add is given must list this.
struct lws_protocols watch_protocol(void);

// Takes over `fd`. NULL on failure, as when `fd` is negative.
struct lws *watch_add(struct lws_vhost *vhost, int fd, WatchFunction readable, void *data);

// Whether anything in the loop is read, with effect from now and not from its next callback.
void watch_set_reading(struct lws *wsi, bool reads);

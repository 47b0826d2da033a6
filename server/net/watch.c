#include "net/watch.h"

#define WATCH_PROTOCOL "watch"

typedef struct {
    WatchFunction readable;
    void *data;
} Watch;

static int on_event(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *bytes,
                    size_t size) {
    (void)bytes, (void)size;
    const Watch *watch = user;
    bool done =
        reason == LWS_CALLBACK_RAW_RX_FILE && !watch->readable(lws_get_socket_fd(wsi), watch->data);
    return done ? -1 : 0;
}

struct lws_protocols watch_protocol(void) {
    return (struct lws_protocols){WATCH_PROTOCOL, on_event, sizeof(Watch)};
}

struct lws *watch_add(struct lws_vhost *vhost, int fd, WatchFunction readable, void *data) {
    if (fd < 0) {
        return NULL;
    }
    struct lws *wsi =
        lws_adopt_descriptor_vhost(vhost, LWS_ADOPT_RAW_FILE_DESC,
                                   (lws_sock_file_fd_type){.filefd = fd}, WATCH_PROTOCOL, NULL);
    if (wsi) {
        *(Watch *)lws_wsi_user(wsi) = (Watch){readable, data};
    }
    return wsi;
}

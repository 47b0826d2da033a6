#include "net/watch.h"

#define WATCH_PROTOCOL "watch"

typedef struct {
    WatchFunction readable;
    void *data;
} Watch;

static int on_event(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *bytes,
                    size_t size) {
    (void)bytes, (void)size;
    if (reason == LWS_CALLBACK_RAW_RX_FILE) {
        const Watch *watch = user;
        watch->readable(lws_get_socket_fd(wsi), watch->data);
    }
    return 0;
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

void watch_set_reading(struct lws *wsi, bool reads) {
    int change = reads ? LWS_RXFLOW_REASON_APPLIES_ENABLE : LWS_RXFLOW_REASON_APPLIES_DISABLE;
    lws_rx_flow_control(wsi,
                        change | LWS_RXFLOW_REASON_USER_BOOL | LWS_RXFLOW_REASON_FLAG_PROCESS_NOW);
}

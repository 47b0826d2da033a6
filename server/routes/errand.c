#include "routes/errand.h"

#include "base/list.h"

static void forget_reply(Errand *errand) {
    g_clear_pointer(&errand->reply, string_free);
    g_clear_pointer(&errand->attachment, g_bytes_unref);
}

static void keep_reply(void *data, GString *json, GBytes *attachment) {
    Errand *errand = data;
    forget_reply(errand);
    errand->reply = json;
    errand->attachment = attachment ? g_bytes_ref(attachment) : NULL;
}

static void expel(void *data, const char *reason) {
    const Errand *errand = data;
    Error error;
    error_set(&error, ERROR_FORBIDDEN, "%s", reason);
    route_refuse(errand->service, errand->peer, errand->request, &error);
}

static void answer(void *data) {
    Errand *errand = data;
    errand->answered(errand);
}

static void answer_soon(void *data) {
    Errand *errand = data;
    loop_start_timer(errand->service->loop, &errand->answer, 0);
}

void errand_send(Errand *errand, GBytes *message, bool binary) {
    forget_reply(errand);
    if (!errand->session) {
        errand->answer = (Timer){answer, errand};
        Transport transport = {errand, keep_reply, .expel = expel, .answered = answer_soon};
        errand->session =
            session_open(errand->service->server, transport, request_token(errand->request));
    }
    session_receive(errand->session, message, binary);
}

void errand_clear(Errand *errand) {
    g_clear_pointer(&errand->session, session_close);
    loop_stop_timer(&errand->answer);
    forget_reply(errand);
}

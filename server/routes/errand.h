// A session that lasts for one HTTP request. Main thread only.
#pragma once

#include "routes/routes.h"

typedef struct Errand Errand;

// Embedded at the start of its owner, who fills in the first four.
struct Errand {
    const Service *service;
    Peer *peer;
    const Request *request;
    // The session has dealt with what it was sent. It may take the reply, and may send more.
    void (*answered)(Errand *errand);

    GString *reply; // NULL if the message called for none
    GBytes *attachment;
    Session *session;
    Timer answer;
};

void errand_send(Errand *errand, GBytes *message, bool binary);
// Cancels what can be cancelled.
void errand_clear(Errand *errand);

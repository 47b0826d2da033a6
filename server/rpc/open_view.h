// One of a session's views, for the methods that name one.
#pragma once

#include "rpc/method.h"
#include "stream/view.h"

typedef struct {
    guint number;
    Session *session;
    Document *document;
    View *view;
    Watcher watcher;
    // For follow.c.
    char *leader; // the actor that it follows, or NULL
    GList among_followers;
    int64_t aimed; // when it was last given a camera, or 0
} OpenView;

extern const Field PARAM_VIEW;

// For a session's table.
void open_view_free(void *data);
// Tells the client why, and frees the view.
void open_view_end(OpenView *open, const char *reason);

OpenView *call_need_view(const Call *call, Error *error);

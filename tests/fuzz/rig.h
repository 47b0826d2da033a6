// A whole server with low limits, on the doubles, and clients that check all that it sends.
#pragma once

#include "fuzz.h"
#include "rpc/server.h"

#define RIG_TOKEN "secret"

typedef struct {
    Session *session;
    bool may_blame_server; // else an `internal` error is a broken promise
    size_t replies;
    // Of the latest.
    bool succeeded;
    GString *reply;
    GBytes *attachment;
} Client;

typedef struct {
    Limits limits;
    Loop *loop;
    Server *server;
    bool was_woken;
    Client admin, guest; // the guest is an editor
} Rig;

Limits rig_limits(void);

// It serves what the disk holds.
Rig *rig_start(void);
// The same on an empty disk, with the scene "s".
Rig *rig_start_afresh(void);
void rig_stop(Rig *rig);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rig, rig_stop)

void rig_reconnect(Rig *rig, Client *client);

// Runs until there is nothing to do but wait, and requires that every call has then ended.
void rig_settle(Rig *rig);
void rig_wait(Rig *rig, int seconds);

// Calls as the admin, and says whether it succeeded. In `params`, ' stands for ".
bool rig_call(Rig *rig, const char *method, const char *params, GBytes *attachment);

// The scene's nodes, as text that is equal for equal scenes. NULL if it cannot be loaded.
char *rig_describe(Rig *rig, const char *scene);
// Requires that every scene is the same after a restart.
void rig_check_restart(Rig **rig);

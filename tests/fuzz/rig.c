#include "rig.h"

#include <string.h>

#include "../unit/workbench.h"
#include "doubles/doubles.h"
#include "rpc/reply.h"
#include "rpc/state.h"

enum { MOST_TURNS = 100000, SOON_US = 1000 };

Limits rig_limits(void) {
#define LIMIT_INITIAL(name, initial) .name = (initial),
    Limits limits = {LIMIT_TABLE(LIMIT_INITIAL)};
    limits.memory_bytes = limits.import_memory_bytes = 8 * MIB;
    limits.transit_bytes = limits.json_bytes = limits.message_bytes = limits.asset_bytes = MIB;
    limits.nodes = 300;
    limits.paths = 1000;
    limits.depth = 24;
    limits.node_triangles = 4000;
    limits.view_side = limits.render_side = 1280;
    limits.client_views = limits.client_requests = limits.undo_steps = limits.keys = 4;
    limits.history_revisions = 8;
    limits.idle_scene_seconds = 2;
    return limits;
}

static void check_response(const Client *client, JsonText response) {
    require(json_is_object(response) && json_string_is(json_member(response, "jsonrpc"), "2.0"),
            "a message is not JSON-RPC: %.*s", (int)response.size, response.start);
    JsonText error = json_member(response, "error");
    require(!error.start || client->may_blame_server ||
                !json_string_is(json_member(json_member(error, "data"), "kind"), "internal"),
            "input is blamed on the server: %.*s", (int)error.size, error.start);
}

static void receive(void *data, GString *json, GBytes *attachment) {
    Client *client = data;
    JsonText text = {json->str, json->len};
    Error error;
    require(json_check(&text, &error), "a message is not JSON (%s): %s", error.message, json->str);
    if (json_is_array(text)) {
        for (JsonCursor entry = json_cursor(text); json_next(&entry);) {
            check_response(client, entry.value);
        }
    } else {
        check_response(client, text);
        if (!json_member(text, "id").start) {
            string_free(json);
            return;
        }
    }
    client->replies++;
    client->succeeded = json_is_object(text) && json_member(text, "result").start;
    g_clear_pointer(&client->reply, string_free);
    g_bytes_unref(client->attachment);
    client->reply = json;
    client->attachment = attachment ? g_bytes_ref(attachment) : NULL;
}

static size_t no_backlog(void *client G_GNUC_UNUSED) {
    return 0;
}

static void ignore_expulsion(void *client G_GNUC_UNUSED, const char *reason G_GNUC_UNUSED) {
}

static void disconnect(Client *client) {
    g_clear_pointer(&client->session, session_close);
    g_clear_pointer(&client->reply, string_free);
    g_clear_pointer(&client->attachment, g_bytes_unref);
}

void rig_reconnect(Rig *rig, Client *client) {
    disconnect(client);
    Transport transport = {client, receive, .backlog = no_backlog, .expel = ignore_expulsion};
    client->session =
        session_open(rig->server, transport, client == &rig->admin ? RIG_TOKEN : NULL);
}

static void wake(void *rig) {
    ((Rig *)rig)->was_woken = true;
}

Rig *rig_start(void) {
    Rig *rig = g_memdup2(&(Rig){rig_limits(), loop_new()}, sizeof *rig);
    loop_set_waker(rig->loop, wake, rig);
    ServerOptions options = {.limits = &rig->limits,
                             .data = g_get_tmp_dir(),
                             .access = {RIG_TOKEN, .anonymous = ROLE_EDITOR}};
    Error error;
    rig->server = server_new(&options, rig->loop, &error);
    require(rig->server, "the server does not start: %s", error.message);
    rig_reconnect(rig, &rig->admin);
    rig_reconnect(rig, &rig->guest);
    return rig;
}

Rig *rig_start_afresh(void) {
    disk_wipe();
    Rig *rig = rig_start();
    require(rig_call(rig, "scene.create", "'scene':'s'", NULL), "%s", rig->admin.reply->str);
    return rig;
}

void rig_stop(Rig *rig) {
    disconnect(&rig->admin);
    disconnect(&rig->guest);
    server_free(rig->server);
    loop_free(rig->loop);
    g_free(rig);
}

void rig_settle(Rig *rig) {
    for (int turn = 0; turn < MOST_TURNS; turn++) {
        rig->was_woken = false;
        int64_t idle_us = loop_run(rig->loop);
        if (rig->was_woken || jobs_are_waiting()) {
            continue;
        }
        if (idle_us > SOON_US && !server_is_busy(rig->server)) {
            return;
        }
        time_pass(idle_us);
    }
    fuzz_fail("the server never comes to rest");
}

void rig_wait(Rig *rig, int seconds) {
    time_pass(seconds * G_TIME_SPAN_SECOND);
    rig_settle(rig);
}

bool rig_call(Rig *rig, const char *method, const char *params, GBytes *attachment) {
    g_autofree char *object = g_strdelimit(g_strconcat("{", params, "}", NULL), "'", '"');
    g_autoptr(GBytes) json = g_string_free_to_bytes(request_write(1, method, object));
    g_autoptr(GBytes) message = piece_frame(json, attachment);
    size_t replies = rig->admin.replies;
    session_receive(rig->admin.session, message, true);
    rig_settle(rig);
    require(rig->admin.replies == replies + 1, "%s was not answered once", method);
    return rig->admin.succeeded;
}

char *rig_describe(Rig *rig, const char *scene) {
    Shelved *shelved = shelf_find(rig->server->shelf, scene);
    if (shelved && shelved_load(shelved)) {
        rig_settle(rig);
    }
    return shelved && shelved->document
               ? workbench_describe(&(Workbench){.documents = {shelved->document}})
               : NULL;
}

static GString *describe_all(Rig *rig) {
    GString *all = g_string_new(NULL);
    SHELF_EACH (place, rig->server->shelf) {
        const char *name = g_tree_node_key(place);
        g_autofree char *scene = rig_describe(rig, name);
        require(scene, "the scene '%s' cannot be loaded", name);
        g_string_append(all, scene);
    }
    return all;
}

void rig_check_restart(Rig **rig) {
    rig_settle(*rig);
    g_autoptr(GString) before = describe_all(*rig);
    rig_stop(*rig);
    *rig = rig_start();
    g_autoptr(GString) after = describe_all(*rig);
    require_same("a restart changed a scene", after->str, before->str);
}

// Each piece is a WebSocket message: JSON, and after a NUL its attachment. Marks may come first.
#include <string.h>

#include "../rig.h"

#define MARK_GUEST '*'     // the second client sends it
#define MARK_RECONNECT '!' // on a new connection
#define MARK_WAIT '~'      // after some seconds
#define MARK_HURRY '&'     // and the next follows before it is answered
#define MARK_RAW '='       // the rest is a binary message as it stands

static bool needs_reply(GBytes *json) {
    JsonText text = {g_bytes_get_data(json, NULL), g_bytes_get_size(json)};
    return !json_check(&text, &(Error){0}) ||
           (json_is_object(text) && json_member(text, "id").start);
}

// Returns whether it must be answered.
static bool send(const Client *client, GBytes *body, GPtrArray *assets) {
    GBytes *attachment = NULL;
    g_autoptr(GBytes) text = piece_cut(body, '\0', &attachment);
    if (attachment) {
        g_ptr_array_add(assets, attachment);
    }
    g_autoptr(GBytes) json = piece_name_assets(text, assets);
    g_autoptr(GBytes) message = attachment ? piece_frame(json, attachment) : g_bytes_ref(json);
    session_receive(client->session, message, attachment != NULL);
    return needs_reply(json);
}

static void take_turn(Rig *rig, GBytes *piece, GPtrArray *assets) {
    static const char MARKS[] = {MARK_GUEST, MARK_RECONNECT, MARK_WAIT, MARK_HURRY, MARK_RAW, '\0'};
    g_autofree char *marks = piece_text(piece);
    size_t count = strspn(marks, MARKS);
    marks[count] = '\0';
    g_autoptr(GBytes) body = g_bytes_new_from_bytes(piece, count, g_bytes_get_size(piece) - count);
    Client *client = strchr(marks, MARK_GUEST) ? &rig->guest : &rig->admin;
    if (strchr(marks, MARK_RECONNECT)) {
        rig_reconnect(rig, client);
    }
    if (strchr(marks, MARK_WAIT)) {
        rig_wait(rig, 3);
    }
    size_t replies = client->replies;
    if (strchr(marks, MARK_RAW)) {
        session_receive(client->session, body, true);
    } else {
        replies += send(client, body, assets);
    }
    if (!strchr(marks, MARK_HURRY)) {
        rig_settle(rig);
        require(client->replies >= replies, "a request was not answered");
    }
}

void fuzz_messages(GBytes *input) {
    g_autoptr(GPtrArray) pieces = pieces_of(input);
    g_autoptr(GPtrArray) assets = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_autoptr(Rig) rig = rig_start_afresh();
    for (guint i = 0; i < pieces->len; i++) {
        take_turn(rig, pieces->pdata[i], assets);
    }
    rig_check_restart(&rig);
}

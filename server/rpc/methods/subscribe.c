// Following a scene's revisions.
#include <string.h>

#include "document/history.h"
#include "rpc/commit.h"
#include "rpc/room.h"

static const Field SINCE = {"since", FIELD_INTEGER,
                            "The revision that the client has. The later ones follow the reply, or "
                            "scene.reset comes if they are not all kept.",
                            RANGE_COUNT(0), .automatic = true};
static const Field EPOCH = {"epoch", FIELD_TEXT, "The epoch of that revision."};
static const Field FIELDS = {"fields", FIELD_JSON,
                             "The fields that ops should carry; false for none. By default all.",
                             .schema = "FieldChoice"};

static bool read_fields(const Call *call, char ***fields, Error *error) {
    JsonText list = call_get(call, FIELDS.name)->json;
    if (!list.start || *list.start == 't') {
        return true;
    }
    if (!json_is_array(list) && *list.start != 'f') {
        return call_refuse(call, FIELDS.name, "a list of field names, true or false", error);
    }
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (JsonCursor entry = json_cursor(list); json_is_array(list) && json_next(&entry);) {
        g_autoptr(GPtrArray) named = wire_fields_named(entry.value, error);
        if (!named) {
            error_set_field(error, FIELDS.name);
            return false;
        }
        g_strv_builder_add(names, ((const Field *)named->pdata[0])->name);
    }
    *fields = g_strv_builder_end(names);
    return true;
}

static void write_version(Call *call) {
    version_write(call->result, call->document->ledger->announced, &call->document->epoch);
}

// Takes over `fields`. With a reason, the client is reset first.
static void take_seat(Call *call, char **fields, const char *reason) {
    if (reason) {
        g_queue_clear_full(&call->afterword, string_free);
        session_send(call->session, room_write_reset(call->document, reason), NULL);
    }
    Seat *seat = room_seat(call->session, call->document);
    g_strfreev(seat->fields);
    seat->fields = fields;
    seat->subscribed = true;
    room_write_presence(seat, &call->afterword);
    write_version(call);
}

typedef struct {
    Call *call;
    Ledger *ledger;
    Epoch epoch;
    char **fields;
    uint64_t reached;
    size_t bytes;
} CatchUp;

static bool gather(void *data, const Revision *revision) {
    CatchUp *catch_up = data;
    const Ledger *ledger = catch_up->ledger;
    if (!ledger->document || revision->head.rev != catch_up->reached + 1 ||
        revision->head.rev > ledger->announced ||
        catch_up->bytes + bytes_as_json(revision->ops).size >
            room_most_unread(catch_up->call->server)) {
        return false;
    }
    GString *change = room_write_change(ledger->document, revision, catch_up->fields);
    g_queue_push_tail(&catch_up->call->afterword, change);
    catch_up->bytes += change->len;
    catch_up->reached++;
    return true;
}

// History that cannot be read is history that is not kept.
static void on_gathered(void *data, const Error *unread G_GNUC_UNUSED) {
    g_autofree CatchUp *catch_up = data;
    Call *call = catch_up->call;
    Error error;
    if (call_resume(call, &catch_up->epoch, "subscription", &error)) {
        take_seat(call, catch_up->fields,
                  catch_up->reached == catch_up->ledger->announced ? NULL : "history");
        call_finish(call, NULL);
    } else {
        g_strfreev(catch_up->fields);
        call_finish(call, &error);
    }
}

static bool subscribe(Call *call, Error *error) {
    char **fields = NULL;
    if (!read_fields(call, &fields, error)) {
        return false;
    }
    Document *document = call->document;
    Ledger *ledger = document->ledger;
    const char *epoch = call_get(call, EPOCH.name)->text;
    uint64_t since = call_has(call, SINCE.name) ? (uint64_t)call_get(call, SINCE.name)->number
                                                : ledger->announced;
    if (epoch && strcmp(epoch, document->epoch.text) != 0) {
        take_seat(call, fields, "epoch");
    } else if (since >= ledger->announced) {
        take_seat(call, fields, since == ledger->announced ? NULL : "history");
    } else {
        // An earlier subscription must not send again what this one will.
        room_seat(call->session, document)->subscribed = false;
        call_defer(call, true);
        CatchUp catch_up = {call, ledger, document->epoch, fields, since};
        history_walk(ledger, since,
                     &(HistoryVisitor){gather, on_gathered, g_memdup2(&catch_up, sizeof catch_up)});
    }
    return true;
}

const Method METHOD_SUBSCRIBE = {
    .name = "scene.subscribe",
    .doc = "Asks for scene.changed for each revision after the one returned, in order, and for "
           "presence and events.",
    .role = ROLE_VIEWER,
    .params = FIELD_TABLE(&PARAM_SCENE, &SINCE, &EPOCH, &FIELDS),
    .result = "SceneVersion",
    .run = subscribe,
    .needs_connection = true,
    .follows_saved = true,
};

static bool unsubscribe(Call *call, Error *error G_GNUC_UNUSED) {
    g_hash_table_remove(call->session->seats, call->document);
    write_version(call);
    return true;
}

const Method METHOD_UNSUBSCRIBE = {
    .name = "scene.unsubscribe",
    .doc = "Ends the connection's subscription and presence, if it has any.",
    .role = ROLE_VIEWER,
    .params = FIELD_TABLE(&PARAM_SCENE),
    .result = "SceneVersion",
    .run = unsubscribe,
    .needs_connection = true,
    .follows_saved = true,
};

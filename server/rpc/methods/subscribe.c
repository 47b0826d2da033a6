// Following a scene's revisions.
#include <string.h>

#include "rpc/method.h"

typedef struct {
    Session *session;
    Document *document;
    Watcher watcher;
} Subscription;

static const Field SINCE = {"since", FIELD_INTEGER,
                            "The revision that the client has. If that is not the latest, "
                            "the client gets scene.reset.",
                            RANGE_COUNT(0), .automatic = true};
static const Field EPOCH = {"epoch", FIELD_TEXT, "The epoch of that revision."};

void subscription_free(void *data) {
    Subscription *subscription = data;
    document_unwatch(subscription->document, &subscription->watcher);
    g_free(subscription);
}

static void on_changed(void *owner, Revision *revision) {
    Subscription *subscription = owner;
    GString *json = notification_begin("scene.changed");
    json_put_string(json, "scene", subscription->document->name);
    json_put_number(json, "rev", (double)revision->rev);
    json_put_string(json, "actor", revision->actor);
    if (revision->label) {
        json_put_string(json, "label", revision->label);
    }
    if (revision->gesture) {
        json_put_string(json, "gesture", revision->gesture);
    }
    json_put_text(json, "ops", revision_ops_json(revision));
    notification_send(subscription->session, json, NULL);
}

static void write_version(GString *out, const Document *document) {
    json_put_number(out, "rev", (double)document->rev);
    json_put_string(out, "epoch", document->epoch);
}

static void send_reset(Session *session, const Document *document, const char *reason) {
    GString *json = notification_begin("scene.reset");
    json_put_string(json, "scene", document->name);
    write_version(json, document);
    json_put_string(json, "reason", reason);
    notification_send(session, json, NULL);
}

static void on_deleted(void *owner) {
    Subscription *subscription = owner;
    send_reset(subscription->session, subscription->document, "deleted");
    g_hash_table_remove(subscription->session->subscriptions, subscription->document);
}

static bool subscribe(Call *call, Error *error G_GNUC_UNUSED) {
    Document *document = call->document;
    Subscription *subscription = g_new(Subscription, 1);
    *subscription = (Subscription){call->session, document, {on_changed, on_deleted, subscription}};
    document_watch(document, &subscription->watcher);
    g_hash_table_insert(call->session->subscriptions, document, subscription);
    const char *epoch = call_get(call, EPOCH.name)->text;
    if (epoch && strcmp(epoch, document->epoch) != 0) {
        send_reset(call->session, document, "epoch");
    } else if (call_has(call, SINCE.name) &&
               (uint64_t)call_get(call, SINCE.name)->number != document->rev) {
        send_reset(call->session, document, "history");
    }
    write_version(call->result, document);
    return true;
}

const Method METHOD_SUBSCRIBE = {
    .name = "scene.subscribe",
    .doc = "Asks for scene.changed for each revision after the one returned, in order.",
    .role = ROLE_VIEWER,
    .params = FIELD_TABLE(&PARAM_SCENE, &SINCE, &EPOCH),
    .result = "SceneVersion",
    .run = subscribe,
};

static bool unsubscribe(Call *call, Error *error G_GNUC_UNUSED) {
    g_hash_table_remove(call->session->subscriptions, call->document);
    write_version(call->result, call->document);
    return true;
}

const Method METHOD_UNSUBSCRIBE = {
    .name = "scene.unsubscribe",
    .doc = "Ends the subscription, if there is one.",
    .role = ROLE_VIEWER,
    .params = FIELD_TABLE(&PARAM_SCENE),
    .result = "SceneVersion",
    .run = unsubscribe,
};

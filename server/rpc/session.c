// One client's messages, taken in the order sent.
#include <inttypes.h>

#include "base/json_writer.h"
#include "base/message.h"
#include "base/secret.h"
#include "rpc/envelope.h"
#include "rpc/flaws.h"
#include "rpc/open_view.h"
#include "rpc/room.h"

// A client that is this far ahead is not read until the server catches up.
static const size_t MOST_WAITING_BYTES = 16 * MIB;
// Nor do its calls start while so much is waiting for the disk.
static const size_t MOST_RUNNING_BYTES = 32 * MIB;

void session_become(Session *session, const char *resume) {
    g_free(session->resume);
    g_free(session->actor);
    session->resume = resume ? g_strdup(resume) : secret_new("");
    session->actor = g_compute_checksum_for_string(G_CHECKSUM_SHA256, session->resume, -1);
    session->actor[16] = '\0';
}

void session_set_grant(Session *session, Grant *grant) {
    g_rc_box_acquire(grant);
    grant_release(session->grant);
    session->grant = grant;
    if (grant->role != ROLE_STRANGER && !session->closed && session->transport.trust) {
        session->transport.trust(session->transport.connection);
    }
    g_autoptr(GList) views = g_hash_table_get_values(session->views);
    for (const GList *view = views; view; view = view->next) {
        if (!grant_covers(grant, ((OpenView *)view->data)->document->name)) {
            open_view_end(view->data, "forbidden");
        }
    }
    g_autoptr(GList) seats = g_hash_table_get_values(session->seats);
    for (const GList *seat = seats; seat; seat = seat->next) {
        if (!grant_covers(grant, seat_document(seat->data)->name)) {
            seat_evict(seat->data, "forbidden");
        }
    }
}

static void advance(void *session) {
    session_advance(session);
}

// The requests that share a token are one actor, so that one can undo what another did.
static char *resume_of_holder(const char *token) {
    g_autofree char *holder = g_strconcat("requests of ", token, NULL);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, holder, -1);
}

Session *session_open(Server *server, Transport transport, const char *bearer) {
    Session *session = g_new(Session, 1);
    *session = (Session){
        .server = server,
        .place = {session},
        .advance = {advance, session},
        .transport = transport,
        .gave_token = bearer != NULL,
        .views = g_hash_table_new_full(NULL, NULL, NULL, open_view_free),
        .seats = g_hash_table_new_full(NULL, NULL, NULL, seat_free),
    };
    Grant *grant = grants_find(&server->grants, bearer);
    g_autofree char *resume =
        session_is_live(session) || grant->role == ROLE_STRANGER ? NULL : resume_of_holder(bearer);
    session_become(session, resume);
    g_queue_push_tail_link(&server->sessions, &session->place);
    session_set_grant(session, grant);
    return session;
}

static void session_free(Session *session) {
    loop_stop_timer(&session->advance);
    g_hash_table_unref(session->views);
    g_hash_table_unref(session->seats);
    g_queue_unlink(&session->server->sessions, &session->place);
    grant_release(session->grant);
    outcome_release(session->shown);
    g_free(session->name);
    g_free(session->resume);
    g_free(session->actor);
    g_free(session);
}

void session_advance(Session *session) {
    uint64_t most = session->server->options.limits->client_requests;
    while (session->waiting.length > 0 && !session->held && session->running.length < most &&
           session->running_bytes < MOST_RUNNING_BYTES) {
        Call *call = g_queue_pop_head(&session->waiting);
        session->waiting_bytes -= call->size;
        call_start(call);
    }
    bool behind = session->waiting.length >= most || session->waiting_bytes > MOST_WAITING_BYTES;
    if (!session->closed && session->transport.pause && behind != session->paused) {
        session->paused = behind;
        session->transport.pause(session->transport.connection, behind);
    }
    if (session->closed && session->running.length == 0) {
        session_free(session);
    } else if (!session_is_live(session) && session->running.length == 0) {
        session->transport.answered(session->transport.connection);
    }
}

static void enqueue(Session *session, GBytes *message, JsonText request, GBytes *attachment,
                    Batch *batch, bool has_flaws) {
    Call *call = call_new(session, message, request, attachment, batch);
    Error flaw;
    if (has_flaws && !call->failure && !flaws_check(request, &flaw)) {
        call->failure = g_memdup2(&flaw, sizeof flaw);
    }
    if (call->method && call->method->overtakes) {
        call_start(call);
    } else {
        session->waiting_bytes += call->size;
        g_queue_push_tail(&session->waiting, call);
    }
}

static bool enqueue_batch(Session *session, GBytes *message, JsonText list, GBytes *attachment,
                          bool has_flaws, Error *error) {
    size_t count = 0;
    for (JsonCursor entry = json_cursor(list); json_next(&entry);) {
        count++;
    }
    if (count == 0 || (attachment && g_bytes_get_size(attachment) > 0)) {
        return fail(error, ERROR_BAD_REQUEST, "a batch must hold a request, and no attachment");
    }
    if (count > LIMIT_BATCH_REQUESTS) {
        return fail(error, ERROR_LIMIT, "a batch may hold %d requests", LIMIT_BATCH_REQUESTS);
    }
    Batch *batch = batch_new(count);
    for (JsonCursor entry = json_cursor(list); json_next(&entry);) {
        enqueue(session, message, entry.value, NULL, batch, has_flaws);
    }
    return true;
}

static bool take_message(Session *session, GBytes *message, bool binary, Error *error) {
    JsonText json = {g_bytes_get_data(message, NULL), g_bytes_get_size(message)};
    g_autoptr(GBytes) attachment = NULL;
    if (binary && !message_split(message, &json, &attachment, error)) {
        return false;
    }
    uint64_t most = session->server->options.limits->json_bytes;
    if (json.size > most) {
        return fail(error, ERROR_LIMIT,
                    "a message may have %" PRIu64 " bytes of JSON (the limit json_bytes)", most);
    }
    bool has_flaws = !json_check(&json, error);
    if (has_flaws && error->kind != ERROR_INVALID) {
        return false;
    }
    if (json_is_array(json)) {
        return enqueue_batch(session, message, json, attachment, has_flaws, error);
    }
    enqueue(session, message, json, attachment, NULL, has_flaws);
    return true;
}

void session_receive(Session *session, GBytes *message, bool binary) {
    Error error;
    if (!take_message(session, message, binary, &error)) {
        session_send(session, response_error((JsonText){0}, &error, NULL), NULL);
    }
    session_advance(session);
}

static void abandon(void *data, void *unused G_GNUC_UNUSED) {
    Call *call = data;
    if (call->picture) {
        picture_cancel(call->picture);
    }
    if (call->method == &METHOD_IMPORT && call->id.start) {
        call_cancel_import(call);
    }
}

// What it has already sent still takes effect, as a script that does not wait would expect, except
// for an import whose reply it asked for.
void session_close(Session *session) {
    session->closed = true;
    g_hash_table_remove_all(session->views);
    g_hash_table_remove_all(session->seats);
    g_queue_foreach(&session->running, abandon, NULL);
    g_queue_foreach(&session->waiting, abandon, NULL);
    session_advance(session);
}

void session_send(Session *session, GString *json, GBytes *attachment) {
    if (session->closed) {
        g_string_free(json, true);
    } else {
        session->transport.send(session->transport.connection, json, attachment);
    }
}

GString *notification_begin(const char *method) {
    GString *json = g_string_new("{\"jsonrpc\":\"2.0\"");
    json_put_string(json, "method", method);
    json_open_object(json, "params");
    return json;
}

GString *notification_end(GString *json) {
    return g_string_append(json, "}}");
}

void notification_send(Session *session, GString *json, GBytes *attachment) {
    if (session_is_live(session)) {
        session_send(session, notification_end(json), attachment);
    } else {
        g_string_free(json, true);
    }
}

// The revisions that are kept, and the caller's steps among them.
#include "rpc/method.h"

static const Field BEFORE = {"before", FIELD_INTEGER,
                             "List those before this revision, for a further page.", RANGE_COUNT(0),
                             .automatic = true};
static const Field LIMIT = {"limit", FIELD_INTEGER, "The most to list.",
                            RANGE_LIMITED(1, LIMIT_PAGE_REVISIONS), .initial.number = 100};

static void write_steps(Call *call, RevisionKind kind) {
    GString *out = call->result;
    json_open_array(out, REVISION_KIND_NAMES[kind]);
    for (const GList *place = steps_of(&call->document->ledger->steps, call->session->actor, kind);
         place; place = place->next) {
        const UndoStep *step = place->data;
        json_open_object(out, NULL);
        json_put_number(out, "rev", (double)step->rev);
        json_put_given_string(out, "label", step->label);
        json_close_object(out);
    }
    json_close_array(out);
}

static void on_read(void *data, const Rows *rows, const Error *problem) {
    Call *call = data;
    Error error;
    json_open_array(call->result, "revisions");
    for (size_t i = 0; !problem && i < rows->count; i++) {
        GBytes *head = rows->items[i].parts[PART_HEAD];
        problem = stored_json_check(head, '{', &error) ? NULL : &error;
        json_put_text(call->result, NULL, bytes_as_json(head));
    }
    json_close_array(call->result);
    call_finish(call, problem);
}

static bool history(Call *call, Error *error G_GNUC_UNUSED) {
    const Ledger *ledger = call->document->ledger;
    version_write(call->result, ledger->announced, &call->document->epoch);
    write_steps(call, REVISION_UNDO);
    write_steps(call, REVISION_REDO);
    StoreQuery query = {READ_HEADS, call->document->name, ledger->announced + 1,
                        (size_t)call_get(call, LIMIT.name)->number};
    if (call_has(call, BEFORE.name)) {
        query.rev = MIN(query.rev, (uint64_t)call_get(call, BEFORE.name)->number);
    }
    call_defer(call, true);
    journal_read(ledger->journal, &query, on_read, call);
    return true;
}

const Method METHOD_HISTORY = {
    .name = "scene.history",
    .doc = "The revisions that are kept, newest first and without live ones, and what the caller "
           "could undo and redo.",
    .role = ROLE_VIEWER,
    .params = FIELD_TABLE(&PARAM_SCENE, &BEFORE, &LIMIT),
    .result = "History",
    .run = history,
    .follows_saved = true,
};

#include "document/ledger.h"

#include <string.h>

#include "document/checkpoint.h"

static const size_t MOST_RECENT_BYTES = 4 * MIB, LEAST_BACKLOG_BYTES = 32 * MIB;
static const int64_t LIVE_SAVE_US = 2 * G_TIME_SPAN_SECOND;

// Making an array again is far quicker than replaying as many bytes of ops, and than storing it.
enum { ARRAY_DISCOUNT = 32 };

static const Limits *limits_of(const Ledger *ledger) {
    return ledger->document->scene->limits;
}

static void forget(Ledger *ledger, Entry *entry) {
    const char *key = entry->revision.key;
    if (key && g_hash_table_lookup(ledger->by_key, key) == &entry->revision) {
        g_hash_table_remove(ledger->by_key, key);
    }
    entry_free(entry);
}

// The newest stays for now, since it may yet be given its key.
static void trim_recent(Ledger *ledger, guint least) {
    while (ledger->recent_bytes > MOST_RECENT_BYTES && ledger->recent.length > least) {
        Entry *oldest = g_queue_pop_head(&ledger->recent);
        ledger->recent_bytes -= oldest->bytes;
        g_hash_table_remove(ledger->by_rev, GSIZE_TO_POINTER(oldest->revision.head.rev));
        if (oldest->revision.head.kind != REVISION_LIVE) {
            ledger->last_on_disk_only = oldest->revision.head.rev;
        }
        forget(ledger, oldest);
    }
}

static void announce(Ledger *ledger, Entry *entry) {
    const Revision *revision = &entry->revision;
    entry_confirm(entry);
    if (revision->head.kind != REVISION_LIVE) {
        steps_note(&ledger->steps, &revision->head);
        if (revision->key) {
            key_index_add(&ledger->keys, revision->key, revision->head.rev,
                          limits_of(ledger)->keys);
        }
    }
    ledger->announced = revision->head.rev;
    document_announce(ledger->document, revision);
    ledger->recent_bytes += entry->bytes;
    g_queue_push_tail(&ledger->recent, entry);
    g_hash_table_insert(ledger->by_rev, GSIZE_TO_POINTER(revision->head.rev), &entry->revision);
}

static void seal(void *owner, StoreBatch *batch) {
    Ledger *ledger = owner;
    const Document *document = ledger->document;
    SceneWrites *writes = store_batch_add(batch, document->name, SCENE_GOES_ON);
    ledger->sealed = writes;
    ledger->sealed_entries.count = 0;
    ledger->sealed_as = document_summary(document);
    ledger->sealed_as.streaming = ledger->streaming;
    summary_to_row(&ledger->sealed_as, &writes->state);
    writes->expected_rev = ledger->stored.rev;
    writes->key_floor = ledger->keys.floor;
    for (const GList *place = ledger->pending.head; place; place = place->next) {
        Entry *entry = place->data;
        const Revision *revision = &entry->revision;
        if (revision->head.kind == REVISION_LIVE) {
            continue;
        }
        list_push(&ledger->sealed_entries, entry);
        if (revision->key) {
            list_push(
                &writes->keys,
                (Row){revision->head.rev, g_strdup(revision->key), {g_bytes_ref(revision->reply)}});
        }
        if (entry->taken) {
            live_erase(entry->taken, document->rev, &writes->live);
        }
    }
    if (ledger->live_is_due) {
        ledger->live_is_due = ledger->live_changed = false;
        live_save(ledger->live, document->rev, &writes->live);
    }
    writes->checkpoint = ledger->checkpoint;
    ledger->checkpoint = (Rows){0};
}

static void fill(void *owner) {
    Ledger *ledger = owner;
    LIST_EACH (entry, &ledger->sealed_entries) {
        list_push(&ledger->sealed->revisions, entry_write(*entry));
    }
}

static Outcome *enlist(Ledger *ledger) {
    return journal_enlist(ledger->journal, &ledger->participant);
}

static Outcome *save_live_values(Ledger *ledger) {
    ledger->live_is_due = true;
    return enlist(ledger);
}

static void on_checkpoint(void *data, Rows *pieces, size_t size) {
    Ledger *ledger = data;
    ledger->making_checkpoint = false;
    if (ledger->document && !outcome_error(ledger->checkpoint_basis)) {
        ledger->backlog.checkpoint_bytes = size;
        rows_free(&ledger->checkpoint);
        ledger->checkpoint = *pieces;
        *pieces = (Rows){0};
        enlist(ledger);
    }
    g_clear_pointer(&ledger->checkpoint_basis, outcome_release);
    ledger_release(ledger);
}

// Waiting for a backlog in proportion to the scene keeps the cost for each edit constant, and what
// only added nodes replays as quickly as a checkpoint would. History can be cut only up to a
// checkpoint, so its limits call for one too.
static void consider_checkpoint(Ledger *ledger) {
    enum { BYTES_AN_ADD = 512 };
    Backlog *backlog = &ledger->backlog;
    const Limits *limits = limits_of(ledger);
    size_t nodes = ledger->stored.nodes, grown = nodes - MIN(nodes, backlog->checkpoint_nodes);
    size_t enough = MIN(limits->history_bytes,
                        MAX(LEAST_BACKLOG_BYTES, backlog->checkpoint_bytes) + grown * BYTES_AN_ADD);
    if (ledger->making_checkpoint ||
        (backlog->bytes < enough && backlog->revisions < limits->history_revisions)) {
        return;
    }
    backlog->bytes = backlog->revisions = 0;
    backlog->checkpoint_nodes = nodes;
    ledger->making_checkpoint = true;
    // The saved live values are applied after it, so they must be no older.
    ledger->checkpoint_basis = outcome_retain(save_live_values(ledger));
    checkpoint_make(ledger->journal, ledger->document->scene, ledger->document->rev, on_checkpoint,
                    ledger_retain(ledger));
    steps_tidy(&ledger->steps);
}

static void keep_saving(Ledger *ledger) {
    if (ledger->streaming && !ledger->save_live.place) {
        loop_start_timer(ledger->journal->loop, &ledger->save_live, LIVE_SAVE_US);
    }
}

static void roll_back(Ledger *ledger) {
    Document *document = ledger->document;
    for (Entry *entry; (entry = g_queue_pop_tail(&ledger->pending));) {
        edit_revert(document->scene, &entry->edit->inverse);
        if (entry->taken) {
            live_put_back(ledger->live, entry->taken);
        }
        forget(ledger, entry);
    }
    document->rev = ledger->announced;
    document_refresh(document, CAUSE_EDIT);
    live_recover(ledger->live, document->scene, document->rev);
    rows_free(&ledger->checkpoint);
    ledger->streaming = ledger->live_changed = ledger->stored.streaming;
    ledger->live_is_due = false;
    keep_saving(ledger);
}

static void confirm(Ledger *ledger, const Outcome *round) {
    ledger->stored = ledger->sealed_as;
    ledger->steps.floor = MAX(ledger->steps.floor, ledger->sealed->floor);
    ledger->backlog.bytes += ledger->sealed->added_bytes;
    ledger->backlog.revisions += ledger->sealed->revisions.count;
    for (const Entry *next; (next = g_queue_peek_head(&ledger->pending)) && next->round == round;) {
        announce(ledger, g_queue_pop_head(&ledger->pending));
    }
    trim_recent(ledger, 0);
    consider_checkpoint(ledger);
}

static void settle(void *owner, const Outcome *round, const Error *error) {
    Ledger *ledger = owner;
    if (error) {
        roll_back(ledger);
    } else {
        confirm(ledger, round);
    }
    ledger->sealed = NULL;
    if (ledger->pending.length == 0) {
        ledger->unsaved = NULL;
    }
}

void ledger_end_stream(Ledger *ledger) {
    if (ledger->streaming) {
        ledger->streaming = false;
        save_live_values(ledger);
    }
}

static void save_live(void *data) {
    Ledger *ledger = data;
    if (ledger->live_changed) {
        save_live_values(ledger);
    } else {
        ledger_end_stream(ledger);
    }
    keep_saving(ledger);
}

Ledger *ledger_open(Document *document, Journal *journal, const Summary *stored) {
    Ledger *ledger = document->ledger = g_rc_box_new(Ledger);
    *ledger = (Ledger){document,
                       journal,
                       .announced = stored->rev,
                       .steps = steps_new(document->scene->limits->undo_steps),
                       .live = live_new(),
                       .by_key = g_hash_table_new(g_str_hash, g_str_equal),
                       .by_rev = g_hash_table_new(NULL, NULL),
                       .participant = {seal, fill, settle, ledger},
                       .stored = *stored,
                       .save_live = {save_live, ledger}};
    document->epoch = stored->epoch;
    document->rev = stored->rev;
    document->scene->last_id_number = stored->last_id_number;
    return ledger;
}

void ledger_close(Ledger *ledger) {
    journal_withdraw(ledger->journal, &ledger->participant);
    loop_stop_timer(&ledger->save_live);
    for (Entry *entry; (entry = g_queue_pop_head(&ledger->recent)) ||
                       (entry = g_queue_pop_head(&ledger->pending));) {
        forget(ledger, entry);
    }
    list_free(&ledger->sealed_entries);
    g_hash_table_unref(ledger->by_key);
    g_hash_table_unref(ledger->by_rev);
    g_hash_table_unref(ledger->live);
    steps_clear(&ledger->steps);
    key_index_clear(&ledger->keys);
    rows_free(&ledger->checkpoint);
    ledger->document = NULL;
    ledger_release(ledger);
}

Ledger *ledger_retain(Ledger *ledger) {
    return g_rc_box_acquire(ledger);
}

void ledger_release(Ledger *ledger) {
    g_rc_box_release(ledger);
}

// Replay makes an array once for each run of splices on its node, however short they are.
static void weigh_splices(Ledger *ledger, const Edit *edit) {
    LIST_EACH (shortcut, &edit->shortcuts) {
        const FieldSet *before = edit->inverse.items[shortcut->inverse].fields;
        const Slice *slice = &field_value(before, splice_field(&shortcut->op))->array->slice;
        if (shortcut->op.id != ledger->last_spliced) {
            ledger->backlog.bytes += slice->count * number_size(slice->type) / ARRAY_DISCOUNT;
        }
    }
    const Op *last = edit->resolved.count > 0 ? list_last(&edit->resolved) : NULL;
    ledger->last_spliced = last && last->kind == OP_SPLICE && edit->shortcuts.count > 0
                               ? list_last(&edit->shortcuts)->op.id
                               : NULL;
}

static uint64_t step_to_join(const Ledger *ledger, const Head *head) {
    for (const GList *place = ledger->pending.tail; place; place = place->prev) {
        const Head *last = &((const Entry *)place->data)->revision.head;
        if (last->kind != REVISION_LIVE && strcmp(last->actor, head->actor) == 0) {
            return g_strcmp0(last->gesture, head->gesture) == 0 ? head_step(last) : 0;
        }
    }
    return steps_to_join(&ledger->steps, head->actor, head->gesture);
}

static void prepare_for_log(Ledger *ledger, Entry *entry) {
    Head *head = &entry->revision.head;
    head->joins = head->gesture ? step_to_join(ledger, head) : 0;
    weigh_splices(ledger, entry->edit);
    entry->taken = live_take(ledger->live, entry->edit);
    if (entry->taken) {
        g_auto(AssetSet) assets = {0};
        entry->revision.earlier = live_write_all(entry->taken, &assets);
        entry->earlier_assets = assets_to_store(&assets);
        // Or a crash could keep just these nodes' share of a live edit.
        ledger->live_is_due = true;
    }
}

void ledger_append(Ledger *ledger, Entry *entry) {
    const Head *head = &entry->revision.head;
    // The store must know of a stream before anyone hears of it, for a crash to change the epoch.
    if (head->kind != REVISION_LIVE || !ledger->streaming) {
        ledger->unsaved = enlist(ledger);
    }
    if (head->kind == REVISION_LIVE) {
        live_note(ledger->live, entry->edit->scene, &entry->edit->resolved, head->actor, head->rev,
                  false);
        ledger->streaming = ledger->live_changed = true;
        keep_saving(ledger);
    } else {
        prepare_for_log(ledger, entry);
    }
    entry->round = ledger->unsaved;
    if (ledger->unsaved) {
        g_queue_push_tail(&ledger->pending, entry);
    } else {
        announce(ledger, entry);
        trim_recent(ledger, 1);
    }
}

void ledger_set_key(Ledger *ledger, const char *key, GBytes *reply) {
    Entry *entry = g_queue_peek_tail(ledger->unsaved ? &ledger->pending : &ledger->recent);
    entry->revision.key = g_strdup(key);
    entry->revision.reply = reply;
    g_hash_table_replace(ledger->by_key, entry->revision.key, &entry->revision);
}

const Revision *ledger_find_key(const Ledger *ledger, const char *key) {
    const Revision *revision = g_hash_table_lookup(ledger->by_key, key);
    return revision && scene_clock() - revision->head.time <= (double)limits_of(ledger)->key_seconds
               ? revision
               : NULL;
}

// Their numbers have no gaps, and end with `announced`.
const Revision *ledger_recent_after(const Ledger *ledger, uint64_t rev) {
    uint64_t next = MAX(rev, ledger->announced - ledger->recent.length) + 1;
    return g_hash_table_lookup(ledger->by_rev, GSIZE_TO_POINTER(next));
}

bool ledger_is_idle(const Ledger *ledger) {
    const Outcome *latest = journal_latest(ledger->journal);
    bool is_enlisted = ledger->sealed || (latest && latest->order == ledger->participant.round);
    return !is_enlisted && !ledger->streaming && !ledger->making_checkpoint;
}

#include "document/load.h"

#include "document/fetch.h"

static const size_t SLICE_BYTES = 256 * KIB;

// Either part may be NULL.
typedef struct {
    GBytes *live; // as in live.h
    GBytes *ops;
} Piece;

typedef struct {
    Journal *journal;
    Resources *resources;
    Document *document;
    void (*done)(void *data, Document *document, const Error *error);
    void *data;

    LIST(Piece) pieces;
    size_t applied;
    Digests digests;
    GHashTable *assets;
    Timer slice;
    bool ok;
    Error error;
} Load;

// Until the assets are fetched the ledger belongs to the pool, which fills it.

static bool read_rows(Load *load, ReadKind kind, uint64_t rev, Rows *rows) {
    return store_read(load->journal->store, &(StoreQuery){kind, load->document->name, rev}, rows,
                      &load->error);
}

static bool read_checkpoint(Load *load, uint64_t *rev) {
    g_auto(Rows) rows = {0};
    bool ok = read_rows(load, READ_CHECKPOINT, 0, &rows) &&
              (rows.count > 0 || fail(&load->error, ERROR_STORAGE, "its checkpoint is missing"));
    LIST_EACH (row, &rows) {
        ok = ok && stored_json_check(row->parts[PART_BODY], '[', &load->error);
        *rev = row->rev;
        load->document->ledger->backlog.checkpoint_bytes +=
            bytes_as_json(row->parts[PART_BODY]).size;
        list_push(&load->pieces, (Piece){.ops = g_steal_pointer(&row->parts[PART_BODY])});
    }
    return ok;
}

static bool read_log(Load *load, uint64_t after) {
    Backlog *backlog = &load->document->ledger->backlog;
    g_auto(Rows) rows = {0};
    bool ok = read_rows(load, READ_REPLAY, after, &rows);
    LIST_EACH (row, &rows) {
        g_auto(Revision) revision = {0};
        ok = ok && revision_from_row(row, &revision, &load->error);
        backlog->revisions++;
        backlog->bytes += bytes_as_json(revision.ops).size;
        list_push(&load->pieces,
                  (Piece){g_steal_pointer(&revision.earlier), g_steal_pointer(&revision.ops)});
    }
    return ok;
}

static bool read_live(Load *load) {
    g_auto(Rows) rows = {0};
    bool ok = read_rows(load, READ_LIVE, 0, &rows);
    LIST_EACH (row, &rows) {
        ok = ok && stored_json_check(row->parts[PART_BODY], '[', &load->error);
        list_push(&load->pieces, (Piece){g_steal_pointer(&row->parts[PART_BODY])});
    }
    return ok;
}

static bool read_steps(Load *load) {
    Ledger *ledger = load->document->ledger;
    g_auto(Rows) rows = {0};
    bool ok = read_rows(load, READ_HEADS, INT64_MAX, &rows);
    for (size_t i = rows.count; ok && i-- > 0;) {
        g_auto(Revision) revision = {0};
        ok = revision_from_row(&rows.items[i], &revision, &load->error);
        if (ok) {
            steps_note(&ledger->steps, &revision.head);
            ledger->last_on_disk_only = revision.head.rev;
        }
    }
    return ok;
}

static bool read_indexes(Load *load) {
    g_auto(Rows) keys = {0}, held = {0};
    bool ok = read_rows(load, READ_KEYS, 0, &keys) && read_rows(load, READ_HELD, 0, &held);
    LIST_EACH (row, &keys) {
        key_index_add(&load->document->ledger->keys, row->name, row->rev,
                      load->document->scene->limits->keys);
    }
    LIST_EACH (row, &held) {
        Digest digest;
        if (digest_parse(row->name, &digest)) {
            list_push(&load->digests, digest);
        }
    }
    return ok;
}

static void read_all(void *data) {
    Load *load = data;
    uint64_t checkpoint_rev = 0;
    load->ok = read_checkpoint(load, &checkpoint_rev) && read_log(load, checkpoint_rev) &&
               read_live(load) && read_steps(load) && read_indexes(load);
}

static void piece_clear(Piece *piece) {
    g_clear_pointer(&piece->live, g_bytes_unref);
    g_clear_pointer(&piece->ops, g_bytes_unref);
}

static void finish(Load *load) {
    if (load->ok) {
        document_publish(load->document);
    } else {
        Error cause = load->error;
        error_set(&load->error, ERROR_STORAGE, "cannot open the scene '%s': %s",
                  load->document->name, cause.message);
        g_clear_pointer(&load->document, document_free);
    }
    LIST_EACH (piece, &load->pieces) {
        piece_clear(piece);
    }
    list_free(&load->pieces);
    list_free(&load->digests);
    g_hash_table_unref(load->assets);
    resources_waive_budget(load->resources, false);
    load->done(load->data, load->document, load->ok ? NULL : &load->error);
    g_free(load);
}

static bool apply(Load *load, Edit *edit, JsonText ops) {
    return (json_is_array(ops) ||
            fail(&load->error, ERROR_STORAGE, "a stored record is damaged")) &&
           wire_apply_ops(edit, load->document->pool, &(WireOps){ops}, &load->error);
}

// Values that no revision has taken over are still live.
static bool apply_live(Load *load, Edit *edit, const Piece *piece) {
    for (JsonCursor write = json_cursor(bytes_as_json(piece->live)); json_next(&write);) {
        size_t first = edit->resolved.count;
        if (!apply(load, edit,
                   json_is_object(write.value) ? json_member(write.value, "ops") : write.key)) {
            return false;
        }
        g_autofree char *actor = json_read_string(json_member(write.value, "actor"));
        if (!piece->ops && actor) {
            const OpList sets = {edit->resolved.items + first, edit->resolved.count - first};
            live_note(load->document->ledger->live, edit->scene, &sets, actor,
                      (uint64_t)stored_number(write.value, "rev"), true);
        }
    }
    return true;
}

// Many short revisions make one edit, in which a run of splices costs as much as one.
static void apply_slice(void *data) {
    Load *load = data;
    Edit edit = edit_begin(load->document->scene);
    edit.restoring = true;
    resources_waive_budget(load->resources, true);
    for (size_t bytes = 0; load->ok && bytes < SLICE_BYTES && load->applied < load->pieces.count;) {
        Piece *piece = &load->pieces.items[load->applied++];
        load->ok = (!piece->live || apply_live(load, &edit, piece)) &&
                   (!piece->ops || apply(load, &edit, bytes_as_json(piece->ops)));
        bytes += bytes_as_json(piece->live).size + bytes_as_json(piece->ops).size;
        piece_clear(piece);
    }
    load->ok = load->ok && edit_finish(&edit, &load->error);
    if (!load->ok) {
        edit_roll_back(&edit);
    }
    edit_free(&edit);
    document_refresh(load->document, CAUSE_QUIET);
    if (load->ok && load->applied < load->pieces.count) {
        resources_waive_budget(load->resources, false);
        loop_start_timer(load->journal->loop, &load->slice, 0);
    } else {
        finish(load);
    }
}

static void on_fetched(void *data, const Error *error) {
    Load *load = data;
    if (error) {
        load->ok = false;
        load->error = *error;
    }
    apply_slice(load);
}

static void on_read(void *data) {
    Load *load = data;
    if (!load->ok || load->digests.count == 0) {
        apply_slice(load);
        return;
    }
    fetch_assets(&(Fetch){load->journal, load->resources, load->digests, .past_budget = true,
                          .found = load->assets, on_fetched, load});
    load->digests = (Digests){0};
}

void load_document(Journal *journal, Library *library, const char *name, const Summary *summary,
                   void (*done)(void *data, Document *document, const Error *error), void *data) {
    Load *load = g_new(Load, 1);
    *load = (Load){journal,
                   library->resources,
                   document_new(name, library, journal->pool),
                   done,
                   data,
                   .assets = asset_references_new(),
                   .slice = {apply_slice, load}};
    ledger_open(load->document, journal, summary);
    journal_errand(journal, LANE_READ, read_all, on_read, load);
}

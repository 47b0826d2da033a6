#include "document/journal.h"

#include "base/log.h"

struct Round {
    Journal *journal;
    Outcome *outcome;
    StoreBatch batch;
    LIST(Participant *) participants;
    int64_t launched;
    StoreUsage usage;
    bool ok;
    Error error;
};

static void launch_soon(Journal *journal) {
    // It waits for the rest of the input at hand, so that a burst of edits shares one sync.
    if (journal->open && !journal->syncing && !journal->launch.place) {
        loop_start_timer(journal->loop, &journal->launch, 0);
    }
}

static void commit(void *data) {
    Round *round = data;
    LIST_EACH (participant, &round->participants) {
        (*participant)->fill((*participant)->owner);
    }
    round->ok = store_commit(round->journal->store, &round->batch, &round->error);
    round->usage = store_usage(round->journal->store);
}

static void note_recovery(Journal *journal) {
    if (journal->failing) {
        log_info("the data folder can be written to again");
        journal->failing = false;
    }
}

// Once for each spell, since a full disk fails many rounds.
static void report(Journal *journal, const Round *round) {
    bool has_writes = round->batch.scenes.count + round->batch.uploads.count > 0;
    if (!round->ok && !journal->failing) {
        log_error("cannot write to the data folder: %s", round->error.message);
        journal->failing = true;
    } else if (round->ok && has_writes) {
        note_recovery(journal);
    }
    journal->usage = round->usage;
    journal->failures += !round->ok;
    histogram_add_since(&journal->commits, round->launched);
}

static void land(void *data) {
    Round *landed = data;
    Journal *journal = landed->journal;
    report(journal, landed);
    Error error;
    error_set(&error, ERROR_STORAGE,
              "the server could not save this, so nothing has changed: %s. Free some room on its "
              "disk, and try again",
              landed->error.message);
    const Error *failure = landed->ok ? NULL : &error;
    Round *rounds[] = {g_steal_pointer(&journal->syncing),
                       failure ? g_steal_pointer(&journal->open) : NULL, NULL};
    for (Round **round = rounds; *round; round++) {
        LIST_EACH (participant, &(*round)->participants) {
            (*participant)->settle((*participant)->owner, (*round)->outcome, failure);
        }
    }
    for (Round **round = rounds; *round; round++) {
        outcome_settle((*round)->outcome, failure);
        store_batch_clear(&(*round)->batch);
        list_free(&(*round)->participants);
        g_free(*round);
    }
    launch_soon(journal);
}

static void launch(void *data) {
    Journal *journal = data;
    Round *round = journal->syncing = g_steal_pointer(&journal->open);
    round->launched = g_get_monotonic_time();
    LIST_EACH (participant, &round->participants) {
        (*participant)->seal((*participant)->owner, &round->batch);
    }
    pool_errand(journal->pool, LANE_COMMIT, journal->loop, commit, land, round);
}

Journal *journal_new(Store *store, Loop *loop, Pool *pool) {
    Journal *journal = g_new(Journal, 1);
    *journal =
        (Journal){store, loop, pool, .usage = store_usage(store), .launch = {launch, journal}};
    return journal;
}

void journal_drain(Journal *journal) {
    while (loop_run(journal->loop), journal->open || pool_errands(journal->pool) > 0) {
        g_usleep(500);
    }
}

void journal_free(Journal *journal) {
    journal_drain(journal);
    store_close(journal->store);
    g_free(journal);
}

static void probe(void *data) {
    Journal *journal = data;
    journal->probe_passed = store_probe(journal->store);
}

static void end_probe(void *data) {
    Journal *journal = data;
    journal->probing = false;
    if (journal->probe_passed) {
        note_recovery(journal);
    }
}

// A server that is taken for unhealthy is sent no edits, so they cannot show that it has recovered.
// A probe is no round, since its failure would fail the next.
void journal_tidy(Journal *journal) {
    if (journal->failing && !journal->probing) {
        journal->probing = true;
        pool_errand(journal->pool, LANE_COMMIT, journal->loop, probe, end_probe, journal);
    }
}

StoreBatch *journal_batch(Journal *journal) {
    if (!journal->open) {
        journal->open = g_memdup2(&(Round){journal, outcome_new(++journal->rounds)}, sizeof(Round));
        launch_soon(journal);
    }
    return &journal->open->batch;
}

Outcome *journal_enlist(Journal *journal, Participant *participant) {
    journal_batch(journal);
    if (participant->round != journal->rounds) {
        participant->round = journal->rounds;
        list_push(&journal->open->participants, participant);
    }
    return journal->open->outcome;
}

Outcome *journal_latest(const Journal *journal) {
    const Round *round = journal->open ? journal->open : journal->syncing;
    return round ? round->outcome : NULL;
}

void journal_withdraw(Journal *journal, const Participant *participant) {
    Round *round = journal->open;
    for (size_t i = round ? round->participants.count : 0; i-- > 0;) {
        if (round->participants.items[i] == participant) {
            Participant *last = list_pop(&round->participants);
            round->participants.items[i] = last;
        }
    }
}

typedef struct {
    Store *store;
    StoreQuery query;
    void (*done)(void *data, const Rows *rows, const Error *error);
    void *data;
    Rows rows;
    bool ok;
    Error error;
} Reading;

static void read_rows(void *data) {
    Reading *reading = data;
    reading->ok = store_read(reading->store, &reading->query, &reading->rows, &reading->error);
}

static void hand_over_rows(void *data) {
    g_autofree Reading *reading = data;
    reading->done(reading->data, &reading->rows, reading->ok ? NULL : &reading->error);
    rows_free(&reading->rows);
    g_free((char *)reading->query.scene);
}

void journal_read(Journal *journal, const StoreQuery *query,
                  void (*done)(void *data, const Rows *rows, const Error *error), void *data) {
    Reading reading = {journal->store, *query, done, data};
    reading.query.scene = g_strdup(query->scene);
    pool_errand(journal->pool, LANE_READ, journal->loop, read_rows, hand_over_rows,
                g_memdup2(&reading, sizeof reading));
}

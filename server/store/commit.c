// Writes a batch as one transaction.
#include "store/space.h"

// The rows of `holds` that belong to no scene, and to no node.
enum { UPLOADS = 0 };
static const char HISTORY[] = "", CHECKPOINT[] = "*", ARRIVING[] = "/";

// How long the parts of an upload wait for the next.
enum { ARRIVING_SECONDS = 30 };

typedef struct {
    Database *database;
    const Limits *limits;
    int64_t id;
    uint64_t checkpoint_rev, kept, kept_bytes;
} StoredScene;

static int64_t unix_seconds(void) {
    return g_get_real_time() / G_USEC_PER_SEC;
}

// Those that an AssetPart has brought are passed over. An asset of one chunk has no parts.
static void write_chunks(Database *database, const StoredAsset *asset, size_t start, size_t end) {
    size_t size = 0;
    const char *bytes = g_bytes_get_data(asset->bytes, &size);
    for (; start < end; start += STORE_CHUNK_BYTES) {
        if (size <= STORE_CHUNK_BYTES ||
            !database_number(database, "SELECT 1 FROM chunks WHERE digest = ? AND start = ?",
                             SQL_DIGEST(&asset->digest), SQL_NUMBER(start))) {
            database_run(database, "INSERT INTO chunks VALUES (?, ?, ?)",
                         SQL_DIGEST(&asset->digest), SQL_NUMBER(start),
                         SQL_BLOB(bytes + start, MIN(STORE_CHUNK_BYTES, size - start)));
        }
    }
}

static void write_asset(Database *database, const StoredAsset *asset) {
    size_t size = g_bytes_get_size(asset->bytes);
    if (database_run(database, "INSERT OR IGNORE INTO assets VALUES (?, ?)",
                     SQL_DIGEST(&asset->digest), SQL_NUMBER(size))) {
        write_chunks(database, asset, 0, size);
    }
}

static void write_part(Database *database, const AssetPart *part) {
    database_run(database, "INSERT OR REPLACE INTO holds VALUES (?, ?, ?, ?)", SQL_NUMBER(UPLOADS),
                 SQL_TEXT(ARRIVING), SQL_DIGEST(&part->asset.digest), SQL_NUMBER(unix_seconds()));
    write_chunks(database, &part->asset, part->start, part->end);
}

// Returns the size of those that the holder did not have yet.
static size_t hold_assets(Database *database, int64_t scene, const char *holder, const Row *row,
                          int64_t latest) {
    size_t added = 0;
    LIST_EACH (asset, &row->assets) {
        const Argument hold[] = {SQL_NUMBER(scene), SQL_TEXT(holder), SQL_DIGEST(&asset->digest),
                                 SQL_NUMBER(latest)};
        if (!database_run(database,
                          "UPDATE holds SET latest = max(latest, ?4) "
                          "WHERE scene = ?1 AND holder = ?2 AND digest = ?3",
                          hold[0], hold[1], hold[2], hold[3])) {
            database_run(database, "INSERT INTO holds VALUES (?, ?, ?, ?)", hold[0], hold[1],
                         hold[2], hold[3]);
            write_asset(database, asset);
            added += g_bytes_get_size(asset->bytes);
        }
    }
    return added;
}

static void release_assets(Database *database, int64_t scene, const char *holder, int64_t before) {
    database_run(database, "DELETE FROM holds WHERE scene = ? AND holder = ? AND latest < ?",
                 SQL_NUMBER(scene), SQL_TEXT(holder), SQL_NUMBER(before));
}

static void write_revision(StoredScene *scene, Row *row, size_t *added_bytes) {
    size_t bytes = hold_assets(scene->database, scene->id, HISTORY, row, (int64_t)row->rev);
    store_pack(row);
    bytes += store_unpacked_size(row);
    *added_bytes += bytes;
    database_run(scene->database, "INSERT INTO revisions VALUES (?, ?, ?, ?, ?, ?, ?)",
                 SQL_NUMBER(scene->id), SQL_NUMBER(row->rev), SQL_NUMBER(bytes),
                 sql_bytes(row->parts[PART_HEAD]), sql_bytes(row->parts[PART_EARLIER]),
                 sql_bytes(row->parts[PART_BODY]), sql_bytes(row->parts[PART_INVERSE]));
    scene->kept++;
    scene->kept_bytes += bytes;
}

// An asset that the node still names is held again before the others go, so it is not rewritten.
static void write_live(const StoredScene *scene, const Row *row) {
    Database *database = scene->database;
    hold_assets(database, scene->id, row->name, row, (int64_t)row->rev);
    release_assets(database, scene->id, row->name,
                   row->parts[PART_BODY] ? (int64_t)row->rev : INT64_MAX);
    database_run(database,
                 row->parts[PART_BODY] ? "INSERT OR REPLACE INTO live VALUES (?, ?, ?)"
                                       : "DELETE FROM live WHERE scene = ? AND node = ?",
                 SQL_NUMBER(scene->id), SQL_TEXT(row->name), sql_bytes(row->parts[PART_BODY]));
}

static void write_checkpoint(StoredScene *scene, const Rows *pieces) {
    Database *database = scene->database;
    database_run(database, "DELETE FROM checkpoints WHERE scene = ?", SQL_NUMBER(scene->id));
    LIST_EACH (piece, pieces) {
        hold_assets(database, scene->id, CHECKPOINT, piece, (int64_t)piece->rev);
        database_run(database, "INSERT INTO checkpoints VALUES (?, ?, ?)", SQL_NUMBER(scene->id),
                     SQL_NUMBER(piece - pieces->items), sql_bytes(piece->parts[PART_BODY]));
        scene->checkpoint_rev = piece->rev;
    }
    release_assets(database, scene->id, CHECKPOINT, (int64_t)scene->checkpoint_rev);
}

static bool keeps_too_much(const StoredScene *scene) {
    // The latest stays however large it is, so that it can be undone.
    return scene->kept > 1 && (scene->kept > scene->limits->history_revisions ||
                               scene->kept_bytes > scene->limits->history_bytes);
}

// Only what the checkpoint covers can go. Returns the last revision that did, or 0.
static uint64_t cut_history(StoredScene *scene) {
    Database *database = scene->database;
    uint64_t floor = 0;
    sqlite3_stmt *oldest = database_query(
        database, "SELECT rev, bytes FROM revisions WHERE scene = ? AND rev <= ? ORDER BY rev",
        SQL_NUMBER(scene->id), SQL_NUMBER(scene->checkpoint_rev));
    while (keeps_too_much(scene) && database_next(database, oldest)) {
        floor = (uint64_t)sqlite3_column_int64(oldest, 0);
        scene->kept--;
        scene->kept_bytes -= (uint64_t)sqlite3_column_int64(oldest, 1);
    }
    database_stop(oldest);
    if (floor > 0) {
        database_run(database, "DELETE FROM revisions WHERE scene = ? AND rev <= ?",
                     SQL_NUMBER(scene->id), SQL_NUMBER(floor));
        release_assets(database, scene->id, HISTORY, (int64_t)floor + 1);
    }
    return floor;
}

static void find_scene(StoredScene *scene, const SceneWrites *writes) {
    Database *database = scene->database;
    sqlite3_stmt *found = database_query(
        database,
        "SELECT id, checkpoint_rev, kept, kept_bytes FROM scenes WHERE name = ? AND rev = ?",
        SQL_TEXT(writes->state.name), SQL_NUMBER(writes->expected_rev));
    if (database_next(database, found)) {
        scene->id = sqlite3_column_int64(found, 0);
        scene->checkpoint_rev = (uint64_t)sqlite3_column_int64(found, 1);
        scene->kept = (uint64_t)sqlite3_column_int64(found, 2);
        scene->kept_bytes = (uint64_t)sqlite3_column_int64(found, 3);
        database_stop(found);
    } else if (!database->failed) {
        database->failed = true;
        error_set(&database->error, ERROR_STORAGE,
                  "something else has changed the stored scene '%s'", writes->state.name);
    }
}

static void write_scene(Store *store, SceneWrites *writes) {
    writes->added_bytes = 0;
    Database *database = &store->writer;
    const Row *state = &writes->state;
    if (writes->fate == SCENE_IS_NEW) {
        database_run(database, "INSERT INTO scenes (name, rev, summary) VALUES (?, 0, '')",
                     SQL_TEXT(state->name));
    }
    StoredScene scene = {database, store->limits};
    find_scene(&scene, writes);
    LIST_EACH (row, &writes->revisions) {
        write_revision(&scene, row, &writes->added_bytes);
    }
    LIST_EACH (row, &writes->keys) {
        store_pack(row);
        database_run(database, "INSERT OR REPLACE INTO keys VALUES (?, ?, ?, ?, ?)",
                     SQL_NUMBER(scene.id), SQL_NUMBER(row->rev), SQL_NUMBER(unix_seconds()),
                     SQL_TEXT(row->name), sql_bytes(row->parts[PART_BODY]));
    }
    database_run(database, "DELETE FROM keys WHERE scene = ? AND rev <= ?", SQL_NUMBER(scene.id),
                 SQL_NUMBER(writes->key_floor));
    LIST_EACH (row, &writes->live) {
        write_live(&scene, row);
    }
    if (writes->checkpoint.count > 0) {
        write_checkpoint(&scene, &writes->checkpoint);
    }
    writes->floor = cut_history(&scene);
    database_run(database,
                 "UPDATE scenes SET rev = ?, summary = ?, checkpoint_rev = ?, kept = ?, "
                 "kept_bytes = ? WHERE id = ?",
                 SQL_NUMBER(state->rev), sql_bytes(state->parts[PART_BODY]),
                 SQL_NUMBER(scene.checkpoint_rev), SQL_NUMBER(scene.kept),
                 SQL_NUMBER(scene.kept_bytes), SQL_NUMBER(scene.id));
}

static void sweep(Store *store) {
    Database *database = &store->writer;
    database_run(database, "DELETE FROM holds WHERE scene = ? AND latest < ?", SQL_NUMBER(UPLOADS),
                 SQL_NUMBER(unix_seconds() - (int64_t)store->limits->unused_asset_seconds));
    release_assets(database, UPLOADS, ARRIVING, unix_seconds() - ARRIVING_SECONDS);
    // Keys are in order of age, so only those that go are looked at.
    sqlite3_stmt *scenes = database_query(database, "SELECT id FROM scenes", {0});
    while (database_next(database, scenes)) {
        database_run(database,
                     "DELETE FROM keys WHERE scene = ?1 AND rev < coalesce((SELECT rev FROM keys "
                     "WHERE scene = ?1 AND time >= ?2 ORDER BY rev LIMIT 1), ?3)",
                     SQL_NUMBER(sqlite3_column_int64(scenes, 0)),
                     SQL_NUMBER(unix_seconds() - (int64_t)store->limits->key_seconds),
                     SQL_NUMBER(INT64_MAX));
    }
}

static bool write_batch(Store *store, StoreBatch *batch, Error *error) {
    Database *database = &store->writer;
    database_run(database, "BEGIN IMMEDIATE", {0});
    LIST_EACH (part, &batch->parts) {
        write_part(database, part);
    }
    LIST_EACH (row, &batch->uploads) {
        hold_assets(database, UPLOADS, row->name, row, unix_seconds());
    }
    LIST_EACH (writes, &batch->scenes) {
        if ((*writes)->fate != SCENE_IS_DELETED) {
            write_scene(store, *writes);
        }
    }
    // Last, since the batch may also have the scene's last edits.
    LIST_EACH (writes, &batch->scenes) {
        if ((*writes)->fate == SCENE_IS_DELETED) {
            database_run(database, "UPDATE scenes SET name = '/' || id WHERE name = ?",
                         SQL_TEXT((*writes)->state.name));
        }
    }
    LIST_EACH (row, &batch->tokens) {
        database_run(database,
                     row->parts[PART_BODY] ? "INSERT INTO tokens VALUES (?, ?)"
                                           : "DELETE FROM tokens WHERE id = ?",
                     SQL_TEXT(row->name), sql_bytes(row->parts[PART_BODY]));
    }
    if (batch->sweep) {
        sweep(store);
    }
    return space_commit(database, error);
}

static bool has_fate(const StoreBatch *batch, SceneFate fate) {
    LIST_EACH (writes, &batch->scenes) {
        if ((*writes)->fate == fate) {
            return true;
        }
    }
    return false;
}

// Edits that keep failing must not keep a revocation from the disk.
static void erase_tokens(Store *store, const StoreBatch *batch) {
    LIST_EACH (row, &batch->tokens) {
        if (!row->parts[PART_BODY]) {
            write_batch(store, &(StoreBatch){.tokens = {row, 1}}, &(Error){0});
        }
    }
}

bool store_commit(Store *store, StoreBatch *batch, Error *error) {
    if (store->forgets) {
        return !has_fate(batch, SCENE_IS_NEW) || write_batch(store, batch, error);
    }
    bool ok = write_batch(store, batch, error);
    // Deleting is how a full disk is mended, and a revocation cannot wait for that.
    bool spends_reserve = !ok && (has_fate(batch, SCENE_IS_DELETED) || batch->tokens.count > 0);
    if (spends_reserve) {
        space_spend_reserve(store);
    }
    ok = ok || write_batch(store, batch, error);
    if (!ok) {
        erase_tokens(store, batch);
    }
    if (ok && (batch->sweep || has_fate(batch, SCENE_IS_DELETED))) {
        space_recover(store);
    } else if (spends_reserve) {
        space_refill_reserve(store);
    }
    return ok;
}

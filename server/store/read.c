// Reads what has been committed.
#include <string.h>

#include "store/database.h"

#define SCENE "scene = (SELECT id FROM scenes WHERE name = ?1)"

// Each gives a revision, a name, and as many of the parts as it has.
static const char *const QUERIES[] = {
    [READ_SCENES] = "SELECT rev, name, summary FROM scenes WHERE name NOT GLOB '/*'",
    [READ_TOKENS] = "SELECT 0, id, body FROM tokens",
    [READ_CHECKPOINT] = "SELECT checkpoint_rev, NULL, body FROM checkpoints JOIN scenes ON "
                        "scene = id WHERE name = ?1 ORDER BY piece",
    [READ_LIVE] = "SELECT 0, node, body FROM live WHERE " SCENE,
    [READ_HELD] =
        "SELECT DISTINCT 0, 'sha256:' || hex(digest) FROM holds JOIN scenes ON scene = id "
        "WHERE name = ?1 AND (holder != '' OR latest > checkpoint_rev)",
    [READ_BACKLOG] = "SELECT sum(bytes), NULL FROM revisions JOIN scenes ON scene = id "
                     "WHERE name = ?1 AND revisions.rev > checkpoint_rev",
    [READ_KEYS] = "SELECT rev, key FROM keys WHERE " SCENE " ORDER BY rev",
    [READ_KEY] =
        "SELECT rev, key, body FROM keys WHERE " SCENE " AND rev = ?2 AND time >= unixepoch() - ?3",
    [READ_REVISIONS] = "SELECT rev, NULL, body, head, earlier, inverse FROM revisions WHERE " SCENE
                       " AND rev > ?2 ORDER BY rev",
    [READ_REPLAY] = "SELECT rev, NULL, body, NULL, earlier FROM revisions WHERE " SCENE
                    " AND rev > ?2 ORDER BY rev",
    [READ_HEADS] = "SELECT rev, NULL, NULL, head FROM revisions WHERE " SCENE
                   " AND rev < ?2 ORDER BY rev DESC",
};

enum { FIRST_PART_COLUMN = 2 };

static Row take_row(sqlite3_stmt *statement) {
    Row row = {(uint64_t)sqlite3_column_int64(statement, 0),
               g_strdup((const char *)sqlite3_column_text(statement, 1))};
    for (int column = FIRST_PART_COLUMN; column < sqlite3_column_count(statement); column++) {
        const void *data = sqlite3_column_blob(statement, column);
        size_t size = (size_t)sqlite3_column_bytes(statement, column);
        row.parts[column - FIRST_PART_COLUMN] = data ? g_bytes_new(data, size) : NULL;
    }
    return row;
}

static bool finish_reading(Store *store, Error *error) {
    bool ok = database_finish(&store->reader, error);
    g_mutex_unlock(&store->reading);
    if (!ok) {
        error_prefix(error, "cannot read the data folder");
    }
    return ok;
}

bool store_read(Store *store, const StoreQuery *query, Rows *rows, Error *error) {
    g_mutex_lock(&store->reading);
    sqlite3_stmt *found =
        database_query(&store->reader, QUERIES[query->kind], SQL_TEXT(query->scene),
                       SQL_NUMBER(query->rev), SQL_NUMBER(store->limits->key_seconds));
    size_t most_rows = query->most_rows ? query->most_rows : SIZE_MAX;
    size_t most_bytes = query->most_bytes ? query->most_bytes : SIZE_MAX, bytes = 0;
    while (rows->count < most_rows && bytes < most_bytes && database_next(&store->reader, found)) {
        list_push(rows, take_row(found));
        store->reader.failed =
            !query->stays_packed && !store_unpack(list_last(rows), &store->reader.error);
        bytes += store_unpacked_size(list_last(rows));
    }
    database_stop(found);
    return finish_reading(store, error);
}

bool store_read_piece(Store *store, const Digest *digest, uint64_t start, GBytes **piece,
                      uint64_t *whole_size, Error *error) {
    g_mutex_lock(&store->reading);
    *piece = NULL;
    size_t skipped = start % STORE_CHUNK_BYTES;
    sqlite3_stmt *found =
        database_query(&store->reader,
                       "SELECT size, body FROM assets LEFT JOIN chunks ON "
                       "chunks.digest = ?1 AND start = ?2 WHERE assets.digest = ?1",
                       SQL_DIGEST(digest), SQL_NUMBER(start - skipped));
    if (database_next(&store->reader, found)) {
        *whole_size = (uint64_t)sqlite3_column_int64(found, 0);
        const char *body = sqlite3_column_blob(found, 1);
        size_t size = (size_t)sqlite3_column_bytes(found, 1);
        if (start >= *whole_size) {
            *piece = g_bytes_new_static("", 0);
        } else if (size == MIN(STORE_CHUNK_BYTES, *whole_size - (start - skipped))) {
            *piece = g_bytes_new(body + skipped, size - skipped);
        } else {
            DigestName name = digest_name(digest);
            store->reader.failed = true;
            error_set(&store->reader.error, ERROR_STORAGE, "the stored asset %s is damaged",
                      name.text);
        }
        database_stop(found);
    }
    return finish_reading(store, error);
}

// A chunk at a time, so that others' reads need not wait for all of a large one.
bool store_read_asset(Store *store, const Digest *digest, GBytes **bytes, Error *error) {
    uint64_t size = 0;
    if (!store_read_piece(store, digest, 0, bytes, &size, error)) {
        return false;
    }
    if (!*bytes || g_bytes_get_size(*bytes) == size) {
        return true;
    }
    size_t filled = 0;
    g_autofree char *whole =
        g_realloc(g_bytes_unref_to_data(g_steal_pointer(bytes), &filled), size);
    while (filled < size) {
        g_autoptr(GBytes) piece = NULL;
        bool ok = store_read_piece(store, digest, filled, &piece, &(uint64_t){0}, error);
        if (!piece) {
            return ok;
        }
        memcpy(whole + filled, g_bytes_get_data(piece, NULL), g_bytes_get_size(piece));
        filled += g_bytes_get_size(piece);
    }
    *bytes = g_bytes_new_take(g_steal_pointer(&whole), size);
    return true;
}

bool store_reaches_asset(Store *store, const Digest *digest, const char *uploader,
                         const char *const *scenes, bool *reaches, Error *error) {
    g_mutex_lock(&store->reading);
    sqlite3_stmt *holds = database_query(
        &store->reader,
        "SELECT name, holder FROM holds LEFT JOIN scenes ON scene = id WHERE digest = ?",
        SQL_DIGEST(digest));
    *reaches = false;
    while (!*reaches && database_next(&store->reader, holds)) {
        const char *scene = (const char *)sqlite3_column_text(holds, 0);
        *reaches = scene ? g_strv_contains(scenes, scene)
                         : strcmp((const char *)sqlite3_column_text(holds, 1), uploader) == 0;
    }
    database_stop(holds);
    return finish_reading(store, error);
}

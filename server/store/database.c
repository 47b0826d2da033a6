#include "store/database.h"

#include <errno.h>

// Only a backup, or a stranger with the sqlite3 program, can be in the way.
enum { BUSY_WAIT_MS = 5000 };

static bool check(Database *database, int status) {
    if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE || database->failed) {
        return !database->failed;
    }
    database->failed = true;
    int cause = sqlite3_system_errno(database->handle);
    bool from_system = cause != 0 && (status == SQLITE_IOERR || status == SQLITE_CANTOPEN);
    error_set(&database->error, ERROR_STORAGE, "%s",
              status == SQLITE_FULL ? "the disk is full"
              : from_system         ? g_strerror(cause)
                                    : sqlite3_errmsg(database->handle));
    return false;
}

static void finalize(void *statement) {
    sqlite3_finalize(statement);
}

bool database_open(Database *database, const char *path, int flags, int *format, Error *error) {
    *database = (Database){.statements = g_hash_table_new_full(NULL, NULL, NULL, finalize)};
    check(database, sqlite3_open_v2(path, &database->handle, flags | SQLITE_OPEN_NOMUTEX, NULL));
    sqlite3_busy_timeout(database->handle, BUSY_WAIT_MS);
    *format = (int)database_number(database, "PRAGMA user_version", {0});
    bool is_ours = database_number(database, "PRAGMA application_id", {0}) == APPLICATION_ID;
    bool is_empty = database_number(database, "SELECT count(*) FROM sqlite_schema", {0}) == 0;
    if (!database_finish(database, error)) {
        error_prefix(error, "cannot open %s", path);
        return false;
    }
    if (!is_ours && !is_empty) {
        return fail(error, ERROR_STORAGE, "%s is another program's database", path);
    }
    return *format <= STORE_FORMAT ||
           fail(error, ERROR_UNSUPPORTED,
                "%s is of format %d, which is newer than this version reads (%d); upgrade Diorama",
                path, *format, STORE_FORMAT);
}

void database_close(Database *database) {
    g_clear_pointer(&database->statements, g_hash_table_unref);
    g_clear_pointer(&database->handle, sqlite3_close);
}

Argument sql_bytes(GBytes *bytes) {
    return bytes ? SQL_BLOB(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) : (Argument){0};
}

static int bind(sqlite3_stmt *statement, int place, const Argument *argument) {
    switch (argument->type) {
    case SQLITE_INTEGER:
        return sqlite3_bind_int64(statement, place, argument->number);
    case SQLITE_TEXT:
        return sqlite3_bind_text(statement, place, argument->data, -1, SQLITE_STATIC);
    case SQLITE_BLOB:
        return sqlite3_bind_blob64(statement, place, argument->data, argument->size, SQLITE_STATIC);
    default:
        return sqlite3_bind_null(statement, place);
    }
}

sqlite3_stmt *database_bind(Database *database, const char *sql, const Argument *arguments,
                            size_t count) {
    if (database->failed) {
        return NULL;
    }
    sqlite3_stmt *statement = g_hash_table_lookup(database->statements, sql);
    if (!statement &&
        check(database, sqlite3_prepare_v2(database->handle, sql, -1, &statement, NULL))) {
        g_hash_table_insert(database->statements, (void *)sql, statement);
    }
    for (int i = 0; i < MIN((int)count, sqlite3_bind_parameter_count(statement)); i++) {
        check(database, bind(statement, i + 1, &arguments[i]));
    }
    return statement;
}

bool database_next(Database *database, sqlite3_stmt *statement) {
    int status = database->failed ? SQLITE_DONE : sqlite3_step(statement);
    if (status != SQLITE_ROW) {
        check(database, status);
        database_stop(statement);
    }
    return status == SQLITE_ROW;
}

void database_stop(sqlite3_stmt *statement) {
    sqlite3_reset(statement);
}

int database_complete(Database *database, sqlite3_stmt *statement) {
    while (database_next(database, statement)) {
    }
    return database->failed ? 0 : sqlite3_changes(database->handle);
}

int64_t database_first(Database *database, sqlite3_stmt *statement) {
    int64_t number = database_next(database, statement) ? sqlite3_column_int64(statement, 0) : 0;
    database_stop(statement);
    return number;
}

void database_script(Database *database, const char *sql) {
    if (!database->failed) {
        check(database, sqlite3_exec(database->handle, sql, NULL, NULL, NULL));
    }
}

bool database_finish(Database *database, Error *error) {
    if (database->handle && !sqlite3_get_autocommit(database->handle)) {
        sqlite3_exec(database->handle, "ROLLBACK", NULL, NULL, NULL);
    }
    bool ok = !database->failed;
    if (!ok) {
        *error = database->error;
    }
    database->failed = false;
    return ok;
}

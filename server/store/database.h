// One connection to a data folder's SQLite file, for this folder alone.
//
// The first failure sticks, and later statements do nothing until database_finish reports it. So a
// run of them needs one check.
#pragma once

#include <sqlite3.h>

#include "store/store.h"

typedef struct {
    sqlite3 *handle;
    GHashTable *statements; // by the address of their text
    bool failed;
    Error error;
} Database;

struct Store {
    const Limits *limits;
    char *reserve; // the path of a file that is given up when a full disk must take a little more
    int lock;
    bool is_new;
    bool forgets; // it has no folder
    Database writer, reader;
    GMutex reading;
};

// Refuses a file that is not Diorama's, or is of a newer format. `format` is 0 if it is empty.
// Close it even on failure.
bool database_open(Database *database, const char *path, int flags, int *format, Error *error);
void database_close(Database *database);

// All zero is NULL.
typedef struct {
    int type;
    int64_t number;
    const void *data;
    size_t size;
} Argument;

#define SQL_NUMBER(value) ((Argument){SQLITE_INTEGER, (int64_t)(value)})
#define SQL_TEXT(text) ((Argument){SQLITE_TEXT, .data = (text)})
#define SQL_BLOB(start, length) ((Argument){SQLITE_BLOB, .data = (start), .size = (length)})
#define SQL_DIGEST(digest) SQL_BLOB(digest, sizeof(Digest))
Argument sql_bytes(GBytes *bytes);

// `sql` must be a constant, and the arguments must last until its last row. Those that it has no
// parameter for are ignored.
sqlite3_stmt *database_bind(Database *database, const char *sql, const Argument *arguments,
                            size_t count);
#define database_query(database, sql, ...)                                                         \
    database_bind(database, sql, (const Argument[]){__VA_ARGS__},                                  \
                  sizeof((const Argument[]){__VA_ARGS__}) / sizeof(Argument))

// False after the last row. Call database_stop to leave earlier.
bool database_next(Database *database, sqlite3_stmt *statement);
void database_stop(sqlite3_stmt *statement);

// Runs a statement to its end, and returns how many rows it changed.
int database_complete(Database *database, sqlite3_stmt *statement);
#define database_run(database, ...)                                                                \
    database_complete(database, database_query(database, __VA_ARGS__))

// The first column of the first row, or 0.
int64_t database_first(Database *database, sqlite3_stmt *statement);
#define database_number(database, ...)                                                             \
    database_first(database, database_query(database, __VA_ARGS__))

// Any number of statements, without arguments.
void database_script(Database *database, const char *sql);

// Rolls back any transaction that is still open, and reports and forgets the failure.
bool database_finish(Database *database, Error *error);

enum { PRIVATE_FILE = 0600 };

// "Dior", in the file's header.
enum { APPLICATION_ID = 0x44696f72 };

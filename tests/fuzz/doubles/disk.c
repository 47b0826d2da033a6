// The real store on a database in memory, which outlasts each server as a data folder would.
#include "../fuzz.h"
#include "base/log.h"
#include "doubles.h"

DOUBLE(store_open);

// Making the tables and preparing the statements would take most of each run.
static Store *the_store(void) {
    static Store *store;
    if (!store) {
        Error error;
        store = real_store_open(NULL, NULL, &error);
        require(store, "%s", error.message);
        store->forgets = false;
        store->reserve = g_strdup("");
    }
    return store;
}

Store *double_store_open(const char *folder G_GNUC_UNUSED, const Limits *limits,
                         Error *error G_GNUC_UNUSED) {
    the_store()->limits = limits;
    return the_store();
}

DOUBLE(store_close);
void double_store_close(Store *store G_GNUC_UNUSED) {
}

Database *disk_wipe(void) {
    static const char *const STEPS[] = {
        "BEGIN",
        "DELETE FROM scenes",
        "DELETE FROM checkpoints",
        "DELETE FROM revisions",
        "DELETE FROM live",
        "DELETE FROM keys",
        "DELETE FROM tokens",
        "DELETE FROM holds",
        "DELETE FROM assets",
        "DELETE FROM chunks",
        "COMMIT",
    };
    Database *database = &the_store()->writer;
    for (size_t i = 0; i < G_N_ELEMENTS(STEPS); i++) {
        database_run(database, STEPS[i], {0});
    }
    Error error;
    require(database_finish(database, &error), "%s", error.message);
    return database;
}

// The line is still made, so that its arguments are checked.
DOUBLE(log_line);
G_GNUC_PRINTF(2, 3) void double_log_line(const char *level G_GNUC_UNUSED, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_free(g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

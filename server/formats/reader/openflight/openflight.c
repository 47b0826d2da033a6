// MultiGen OpenFlight, from version 11 on. The model is in metres, with Z up.

#include "formats/reader/openflight/hierarchy.h"
#include "formats/reader/readers.h"

static Flight flight_new(const Source *source, Model *model) {
    return (Flight){
        source,
        model,
        .databases = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)database_free),
        .textures = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .images = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .shared =
            g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
    };
}

static void flight_clear(Flight *flight) {
    g_hash_table_unref(flight->databases);
    g_hash_table_unref(flight->textures);
    g_hash_table_unref(flight->images);
    g_hash_table_unref(flight->shared);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Flight, flight_clear)

bool openflight_read(const Source *source, Model *model, Error *error) {
    Database *database = database_read(source->main, model, error);
    if (!database) {
        return false;
    }
    g_auto(Flight) flight = flight_new(source, model);
    g_hash_table_insert(flight.databases, (void *)source->main, database);
    flight.main = database;
    model_set_up(model, "z");
    hierarchy_add(&(Scope){&flight, database, database, database, database}, database->header,
                  (Setting){0}, MODEL_TOP);
    if (!flight.has_shapes) {
        model_warn(model, "the file has no geometry");
    }
    return !flight.is_too_deep ||
           fail(error, ERROR_LIMIT, "its hierarchy is more than %d deep", FLIGHT_DEEPEST / 2);
}

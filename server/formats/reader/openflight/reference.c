#include "formats/reader/openflight/reference.h"

#include <string.h>

#include "formats/reader/openflight/hierarchy.h"

enum { PATH_SIZE = 200, OWN_PALETTES_AT = 208 };
enum { OWN_COLORS, OWN_MATERIALS, OWN_TEXTURES };

// False if the target is one of its own ancestors.
static bool share(const Scope *scope, Bead *target, size_t parent) {
    if (target->openings > 0) {
        return false;
    }
    Flight *flight = scope->flight;
    const void *identity[] = {target, scope->colors, scope->materials, scope->textures};
    g_autoptr(GBytes) key = g_bytes_new(identity, sizeof identity);
    size_t node = GPOINTER_TO_SIZE(g_hash_table_lookup(flight->shared, key));
    if (node) {
        model_link(flight->model, node, parent);
    } else {
        node = hierarchy_add(scope, target, (Setting){0}, parent);
        g_hash_table_insert(flight->shared, g_steal_pointer(&key), GSIZE_TO_POINTER(node));
    }
    return true;
}

void reference_add_instance(const Scope *scope, const Bead *bead, size_t parent) {
    if (!bead->definition || !share(scope, bead->definition, parent)) {
        model_warn(scope->flight->model, "in '%s', a use of the instance %u is left out: %s",
                   scope->database->file->name, record_u16(bead->record, 6),
                   bead->definition ? "it would contain itself" : "it is not defined");
    }
}

static const Database *open_database(const Scope *scope, const char *path) {
    Flight *flight = scope->flight;
    const SourceFile *file =
        source_find(flight->source, scope->database->file, path, flight->model);
    if (!file) {
        model_warn(flight->model, "the external reference '%s' is not among the supplied files",
                   path);
        return NULL;
    }
    if (!g_hash_table_contains(flight->databases, file)) {
        Error error;
        Database *database = database_read(file, flight->model, &error);
        if (!database) {
            model_warn(flight->model, "the external reference '%s' is left out: %s", file->name,
                       error.message);
        }
        g_hash_table_insert(flight->databases, (void *)file, database);
    }
    return g_hash_table_lookup(flight->databases, file);
}

static bool lends(const Scope *scope, const Bead *bead, unsigned own_flag) {
    // Files of version 15.4.1 leave the flags clear, and do not mean it.
    unsigned version = scope->database->version;
    return version >= 1420 && version != 1541 && record_has(bead->record, OWN_PALETTES_AT, 4) &&
           !record_flag(bead->record, OWN_PALETTES_AT, own_flag);
}

static Scope scope_within(const Scope *outer, const Bead *bead, const Database *database) {
    Scope inner = {outer->flight, database, database, database, database};
    if (lends(outer, bead, OWN_COLORS) && outer->colors->colors.size > 0) {
        inner.colors = outer->colors;
    }
    if (lends(outer, bead, OWN_MATERIALS) && g_hash_table_size(outer->materials->materials) > 0) {
        inner.materials = outer->materials;
    }
    if (lends(outer, bead, OWN_TEXTURES) && g_hash_table_size(outer->textures->textures) > 0) {
        inner.textures = outer->textures;
    }
    return inner;
}

// Cuts "FILE<NODE>" in two, and gives the node's name or NULL.
static char *split_off_node(char *path) {
    char *bracket = strrchr(path, '<');
    if (!bracket || !g_str_has_suffix(bracket, ">")) {
        return NULL;
    }
    bracket[strlen(bracket) - 1] = '\0';
    *bracket = '\0';
    g_strchomp(path);
    return bracket + 1;
}

void reference_add_external(const Scope *scope, const Bead *bead, size_t parent) {
    Model *model = scope->flight->model;
    g_autofree char *path = record_text(bead->record, RECORD_HEAD, PATH_SIZE);
    const char *node_name = split_off_node(path);
    const Database *database = open_database(scope, path);
    if (!database) {
        return;
    }
    Scope inner = scope_within(scope, bead, database);
    Bead *target = node_name && *node_name ? database_find(database, node_name) : database->header;
    if (!target) {
        model_warn(model, "the external reference '%s' has no node '%s'", path, node_name);
    } else if (!share(&inner, target, parent)) {
        model_warn(model,
                   "in '%s', the external reference '%s' is left out: it would contain itself",
                   scope->database->file->name, path);
    }
}

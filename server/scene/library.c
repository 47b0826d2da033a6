#include "scene/library.h"

#include <string.h>

#include "scene/unfolding.h"

Library *library_new(Resources *resources, const Limits *limits) {
    Library *library = g_new(Library, 1);
    *library = (Library){resources, limits, g_hash_table_new(g_str_hash, g_str_equal),
                         g_hash_table_new(NULL, NULL)};
    return library;
}

void library_free(Library *library) {
    LIST_EACH (model, &library->models) {
        scene_free(*model);
    }
    list_free(&library->models);
    list_free(&library->touched);
    g_hash_table_unref(library->scenes);
    g_hash_table_unref(library->hosts);
    g_free(library);
}

bool library_check_name(const char *name, Error *error) {
    return (is_node_id(name) && !strpbrk(name, ":/") && *name != '.' && *name != '-') ||
           fail_field(error, "scene",
                      "a scene's name is a letter (A-Z a-z), digit or _, then up to 127 of "
                      "those, . and -; '%.130s' is not",
                      name);
}

Scene *library_find(const Library *library, const char *name) {
    return g_hash_table_lookup(library->scenes, name);
}

void library_add(Scene *scene) {
    g_hash_table_insert(scene->library->scenes, scene->name, scene);
    unfolding_update(scene);
}

void library_withdraw(Scene *scene) {
    g_hash_table_remove(scene->library->scenes, scene->name);
    unfolding_update(scene);
}

void library_add_model(Scene *model) {
    list_push(&model->library->models, model);
    library_add(model);
}

bool scene_names(const Scene *host, const Scene *scene) {
    return g_hash_table_contains(host->inlined, scene->name);
}

static bool is_needed(const Library *library, const Scene *model) {
    TABLE_EACH (host, library->hosts) {
        if (scene_names(host, model)) {
            return true;
        }
    }
    return model->pins > 0;
}

void library_sweep(Library *library) {
    for (size_t i = library->models.count; i-- > 0;) {
        Scene *model = library->models.items[i];
        if (!is_needed(library, model)) {
            Scene *last = list_pop(&library->models);
            library->models.items[i] = last;
            g_hash_table_remove(library->scenes, model->name);
            scene_free(model);
        }
    }
}

#include "scene/inlined.h"

#include "scene/library.h"

void inlined_walk(const Scene *scene, InlinedVisit visit, void *data) {
    if (g_hash_table_size(scene->inlined) == 0) {
        return;
    }
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    LIST(const Scene *) ahead = {0};
    for (list_push(&ahead, scene); ahead.count > 0;) {
        const Scene *host = list_pop(&ahead);
        g_autoptr(GList) names = g_hash_table_get_keys(host->inlined);
        for (const GList *name = names; name; name = name->next) {
            const Scene *loaded = library_find(host->library, name->data);
            if (g_hash_table_add(seen, name->data) && visit(data, host, name->data) && loaded) {
                list_push(&ahead, loaded);
            }
        }
    }
    list_free(&ahead);
}

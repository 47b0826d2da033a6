#include "formats/glb/writer.h"

GBytes *glb_write(const GlbSource *source, const atomic_bool *cancelled, GPtrArray *warnings,
                  Error *error) {
    g_autoptr(GHashTable) primitives = g_hash_table_new_full(NULL, NULL, NULL, string_free);
    g_autoptr(GHashTable) inside_out = g_hash_table_new_full(NULL, NULL, NULL, string_free);
    g_autoptr(GHashTable) images = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) copies =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    Writer writer = {source,
                     glb_file_new(source->memory_bytes, cancelled),
                     {primitives, inside_out},
                     images,
                     copies};
    glb_add_hierarchy(&writer);
    LIST_EACH (clip, &source->clips) {
        glb_add_animation(&writer, clip);
    }
    losses_report(&source->losses, warnings);
    losses_report(&writer.losses, warnings);
    losses_clear(&writer.losses);
    return glb_file_finish(&writer.file, error);
}

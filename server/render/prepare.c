#include "render/prepare.h"

#include "render/programs.h"

enum { MANY_ELEMENTS = 20000 };

static void add_missing(Shortfall *shortfall, const DrawList *list, GHashTable *seen) {
    for (size_t i = 0; i < list->commands.count; i++) {
        Geometry *geometry = list->commands.items[i].geometry;
        if (list->commands.items[i].piece.page == DETAIL_NONE && !geometry->packed_was_taken &&
            g_hash_table_add(seen, geometry)) {
            list_push(&shortfall->meshes, geometry);
            shortfall->elements += geometry->elements;
        }
    }
    for (size_t i = 0; i < list->batches.count; i++) {
        for (int slot = 0; slot < TEXTURE_SLOT_COUNT; slot++) {
            const Texture *texture = texture_in_use(&list->batches.items[i].state, slot);
            if (texture && !texture->image->resource.on_device &&
                g_hash_table_add(seen, texture->image)) {
                list_push(&shortfall->images, texture->image);
            }
        }
    }
}

Shortfall shortfall_find(const DrawList *list) {
    Shortfall shortfall = {0};
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    add_missing(&shortfall, list, seen);
    Environment *environment = list->surroundings.environment;
    shortfall.environment = environment && !environment->is_on_device ? environment : NULL;
    return shortfall;
}

bool shortfall_is_large(const Shortfall *shortfall) {
    return shortfall->environment || shortfall->images.count > 0 ||
           shortfall->elements > MANY_ELEMENTS;
}

// Another picture may get it to the device meanwhile, and then nobody would take what was prepared.
static void prepare_image(Asset *image) {
    if (image->resource.on_device) {
        return;
    }
    asset_prepare_pixels(image);
    if (image->resource.on_device) {
        g_free(asset_take_pixels(image).rgba);
    }
}

static void prepare_one(void *data, size_t index) {
    const Shortfall *shortfall = data;
    if (index < shortfall->images.count) {
        prepare_image(shortfall->images.items[index]);
    } else {
        geometry_prepare_packed(shortfall->meshes.items[index - shortfall->images.count]);
    }
}

void shortfall_prepare(Shortfall *shortfall, Pool *pool, Lane lane) {
    if (shortfall->environment) {
        environment_prepare(g_steal_pointer(&shortfall->environment), pool, lane);
    }
    pool_for_each(pool, lane, shortfall->images.count + shortfall->meshes.count, prepare_one,
                  shortfall);
    list_free(&shortfall->meshes);
    list_free(&shortfall->images);
    shortfall->elements = 0;
}

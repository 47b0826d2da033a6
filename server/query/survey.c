#include "query/survey.h"

typedef LIST(const Item *) Items;

Drawn drawn_below(Flat *flat, const Records *tops) {
    Drawn drawn = {0};
    LIST_EACH (top, tops) {
        const Volume *everything = (*top)->parent ? NULL : flat_snapshot(flat)->root;
        if (everything) {
            list_push(&drawn, volume_retain(everything));
            break;
        }
        for (const Record *record = *top; record; record = record_walk(record, *top)) {
            if (record->shown) {
                list_push(&drawn, volume_retain(&record->item->volume));
            }
        }
    }
    return drawn;
}

void drawn_free(Drawn *drawn) {
    LIST_EACH (volume, drawn) {
        volume_release(*volume);
    }
    list_free(drawn);
}

Box drawn_loose_bounds(const Drawn *drawn) {
    Box bounds = BOX_EMPTY;
    LIST_EACH (volume, drawn) {
        box_add_box(&bounds, &(*volume)->bounds);
    }
    return bounds;
}

static void gather(const Volume *volume, Items *items) {
    if (volume->is_item) {
        list_push(items, (const Item *)volume);
        return;
    }
    for (int i = 0; i < BRANCH_WIDTH; i++) {
        const Volume *child = ((const Branch *)volume)->children[i];
        if (child) {
            gather(child, items);
        }
    }
}

static bool keeps_boxes_tight(const Affine *m) {
    for (int row = 0; row < 3; row++) {
        if ((m->axes[0].at[row] != 0) + (m->axes[1].at[row] != 0) + (m->axes[2].at[row] != 0) > 1) {
            return false;
        }
    }
    return true;
}

static void add_tightly(Box *bounds, const Item *item) {
    if (!box_contains(bounds, &item->volume.bounds)) {
        Box tight = keeps_boxes_tight(&item->world)
                        ? item->volume.bounds
                        : mesh_bounds(&item->geometry->mesh, &item->world, NULL);
        box_add_box(bounds, &tight);
    }
}

// The outermost items go first, so that most others lie inside and their meshes are never read.
static Box tight_bounds(const Items *items) {
    Box bounds = BOX_EMPTY;
    for (int axis = 0; axis < 3 && items->count > 1; axis++) {
        const Item *lowest = items->items[0], *highest = lowest;
        LIST_EACH (item, items) {
            const Box *box = &(*item)->volume.bounds;
            lowest = box->min.at[axis] < lowest->volume.bounds.min.at[axis] ? *item : lowest;
            highest = box->max.at[axis] > highest->volume.bounds.max.at[axis] ? *item : highest;
        }
        add_tightly(&bounds, lowest);
        add_tightly(&bounds, highest);
    }
    LIST_EACH (item, items) {
        add_tightly(&bounds, *item);
    }
    return bounds;
}

// The bytes that the item adds to those of the items already seen.
static size_t new_bytes(const Item *item, GHashTable *seen) {
    size_t bytes = 0;
    if (g_hash_table_add(seen, item->geometry)) {
        const Mesh *mesh = &item->geometry->mesh;
        bytes += mesh->vertex_count * vertex_size(vertex_format_of(mesh)) +
                 mesh->element_count * mesh->topology * sizeof(uint32_t);
    }
    for (int slot = 0; slot < TEXTURE_SLOT_COUNT; slot++) {
        const Texture *texture = item->material->appearance.textures[slot];
        if (texture && g_hash_table_add(seen, texture->image)) {
            bytes += g_bytes_get_size(texture->image->content.bytes);
        }
    }
    return bytes;
}

Survey drawn_survey(const Drawn *drawn) {
    Items items = {0};
    LIST_EACH (volume, drawn) {
        gather(*volume, &items);
    }
    Survey survey = {.instances = items.count, .bounds = tight_bounds(&items)};
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    LIST_EACH (item, &items) {
        survey.elements[(*item)->geometry->mesh.topology] += (*item)->geometry->elements;
        survey.bytes += new_bytes(*item, seen);
    }
    list_free(&items);
    return survey;
}

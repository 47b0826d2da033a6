#include "flat/snapshot.h"

#include "flat/cutaway.h"

Snapshot *snapshot_with_root(const Snapshot *snapshot, const Volume *root) {
    Snapshot *copy = g_new(Snapshot, 1);
    *copy = (Snapshot){.references = 1,
                       .root = volume_retain(root),
                       .studio = snapshot->studio,
                       .surroundings = snapshot->surroundings,
                       .up = snapshot->up,
                       .background = snapshot->background,
                       .ambient_light = snapshot->ambient_light,
                       .ambient_occlusion = snapshot->ambient_occlusion,
                       .exposure = snapshot->exposure};
    resource_retain(copy->surroundings.environment);
    LIST_EACH (lamp, &snapshot->lamps) {
        list_push(&copy->lamps, *lamp);
    }
    copy->cutaway = cutaway_for_root(snapshot->cutaway, root);
    return copy;
}

Snapshot *snapshot_retain(const Snapshot *snapshot) {
    Snapshot *counted = (Snapshot *)snapshot;
    counted->references++;
    return counted;
}

void snapshot_release(const Snapshot *snapshot) {
    Snapshot *counted = (Snapshot *)snapshot;
    if (counted && --counted->references == 0) {
        cutaway_release(counted->cutaway);
        volume_release(counted->root);
        resource_release(counted->surroundings.environment);
        list_free(&counted->lamps);
        g_free(counted);
    }
}

Volume *volume_retain(const Volume *volume) {
    Volume *counted = (Volume *)volume;
    if (counted) {
        counted->references++;
    }
    return counted;
}

// Returns the next part, which it held.
static Volume *free_item(Item *item) {
    Volume *next = (Volume *)item->next_part;
    resource_release(item->geometry);
    resource_release(item->material);
    resource_release(item->lights);
    resource_release(item->enclosure);
    path_release(item->path);
    g_free(item);
    return next;
}

void volume_release(const Volume *volume) {
    for (Volume *counted = (Volume *)volume; counted && --counted->references == 0;) {
        if (counted->is_item) {
            counted = free_item((Item *)counted);
            continue;
        }
        for (int i = 0; i < BRANCH_WIDTH; i++) {
            volume_release(((Branch *)counted)->children[i]);
        }
        g_free(g_steal_pointer(&counted));
    }
}

Path *path_retain(Path *path) {
    if (path) {
        path->references++;
    }
    return path;
}

void path_release(Path *path) {
    while (path && --path->references == 0) {
        Path *parent = path->parent;
        g_ref_string_release(path->id);
        g_free(path);
        path = parent;
    }
}

#include "flat/snapshot.h"

Snapshot *snapshot_retain(const Snapshot *snapshot) {
    Snapshot *counted = (Snapshot *)snapshot;
    counted->references++;
    return counted;
}

void snapshot_release(const Snapshot *snapshot) {
    Snapshot *counted = (Snapshot *)snapshot;
    if (counted && --counted->references == 0) {
        volume_release(counted->root);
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

void volume_release(const Volume *volume) {
    Volume *counted = (Volume *)volume;
    if (!counted || --counted->references > 0) {
        return;
    }
    if (counted->is_item) {
        Item *item = (Item *)counted;
        resource_release(item->geometry);
        resource_release(item->material);
        resource_release(item->lights);
        path_release(item->path);
    } else {
        for (int i = 0; i < BRANCH_WIDTH; i++) {
            volume_release(((Branch *)counted)->children[i]);
        }
    }
    g_free(counted);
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

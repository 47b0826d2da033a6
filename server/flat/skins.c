// Keeps the items of shapes with joints true. A joint may come later in the walk than its shape, so
// these items are made once the walk is over.
#include "flat/item.h"
#include "flat/joints.h"
#include "flat/state.h"
#include "scene/deformation.h"

static void add_to(GHashTable **set, const void *member) {
    *set = *set ? *set : g_hash_table_new(NULL, NULL);
    g_hash_table_add(*set, (void *)member);
}

void skins_defer(Record *shape) {
    shape->mirror->skins.any = true;
    add_to(&shape->mirror->skins.due, shape);
}

void skins_follow_joint(const Record *record) {
    Mirror *mirror = record->mirror;
    if (mirror->skins.outward) {
        g_hash_table_remove(mirror->skins.outward, record);
    }
    GHashTable *referrers = g_hash_table_lookup(mirror->scene->referrers, record_node(record)->id);
    if (referrers) {
        TABLE_EACH (referrer, referrers) {
            if (deformation_joints(((const Node *)referrer)->fields)) {
                add_to(&mirror->skins.followers, referrer);
            }
        }
    }
}

void skins_follow_scene(Mirror *mirror) {
    GHashTable *outward = mirror->skins.outward;
    if (outward && g_hash_table_size(outward) > 0) {
        mirror->flat->changed = true;
        TABLE_EACH (shape, outward) {
            skins_defer(shape);
        }
    }
}

static void defer_followers(Mirror *mirror) {
    g_autoptr(GHashTable) followers = g_steal_pointer(&mirror->skins.followers);
    if (!followers) {
        return;
    }
    Records shapes = {0};
    TABLE_EACH (node, followers) {
        mirror_records(mirror, node, &shapes);
    }
    LIST_EACH (shape, &shapes) {
        skins_defer(*shape);
    }
    list_free(&shapes);
}

static void pose(Record *shape) {
    bool looked_outside = false;
    JointPoses frames = joints_locate(shape, &looked_outside);
    if (looked_outside) {
        add_to(&shape->mirror->skins.outward, shape);
    }
    State *inside = record_state(shape);
    record_take_item(shape, item_from_record(shape, inside, &frames), inside);
    state_release(inside);
    list_free(&frames);
}

void skins_pose(Mirror *mirror) {
    defer_followers(mirror);
    g_autoptr(GHashTable) due = g_steal_pointer(&mirror->skins.due);
    if (!due) {
        return;
    }
    TABLE_EACH (each, due) {
        Record *shape = each;
        if (!shape->dead && deformation_joints(shape->fields)) {
            pose(shape);
        }
    }
}

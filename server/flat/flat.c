#include "flat/flat.h"

#include <string.h>
#include <xxhash.h>

#include "base/sort.h"
#include "flat/bounds_tree.h"
#include "image/color.h"
#include "scene/nodes/light.h"
#include "scene/nodes/root.h"

struct Flat {
    Scene *scene;
    State *initial;
    Record *root;
    LIST(Record *) of_link; // by the link's slot, the head of the chain of its records
    GHashTable *lights;     // a set of records
    Volume *tree;
    Snapshot *snapshot; // NULL until it is asked for
    // Freed after the walk: chains of marks may hold them, and a moved shape keeps its mesh.
    LIST(Record *) dead;
};

static Record *records_of(const Flat *flat, const Link *link) {
    return link->slot < flat->of_link.count ? flat->of_link.items[link->slot] : NULL;
}

static Path *path_new(Path *parent, const Link *link) {
    char *id = link->child->id;
    Path *path = g_new(Path, 1);
    *path = (Path){1, link->place, g_ref_string_acquire(id), path_retain(parent),
                   XXH3_64bits_withSeed(id, strlen(id), (parent ? parent->hash : 0) + link->place)};
    return path;
}

static Record *create(Flat *flat, const Link *link, Record *parent, Record *previous) {
    while (flat->of_link.count <= link->slot) {
        list_push(&flat->of_link, NULL);
    }
    Record *record = g_new(Record, 1);
    *record = (Record){.link = link,
                       .parent = parent,
                       .previous = previous,
                       .path = path_new(parent ? parent->path : NULL, link),
                       .stale = true,
                       .next_of_link = flat->of_link.items[link->slot]};
    flat->of_link.items[link->slot] = record;
    if (record->next_of_link) {
        record->next_of_link->previous_of_link = record;
    }
    if (parent) {
        Record **before = previous ? &previous->next : &parent->first_child;
        record->next = *before;
        *before = record;
        *(record->next ? &record->next->previous : &parent->last_child) = record;
    }
    if (node_type(link->child) == &TYPE_LIGHT) {
        g_hash_table_add(flat->lights, record);
    }
    return record;
}

// Makes the next walk reach the record.
static void mark(Record *record) {
    for (; record->parent && !record->marked; record = record->parent) {
        record->marked = true;
        record->next_marked = record->parent->first_marked;
        record->parent->first_marked = record;
    }
}

static void show(Flat *flat, Record *record, bool shown) {
    if (shown && !record->shown) {
        bounds_tree_insert(&flat->tree, record->item);
    } else if (!shown && record->shown) {
        bounds_tree_remove(&flat->tree, record->item);
    }
    record->shown = shown;
}

static void retire_subtree(Flat *flat, Record *top) {
    for (Record *record = top; record; record = record_walk(record, top)) {
        record->dead = true;
        list_push(&flat->dead, record);
        show(flat, record, false);
        if (node_type(record_node(record)) == &TYPE_LIGHT) {
            g_hash_table_remove(flat->lights, record);
        }
        *(record->previous_of_link ? &record->previous_of_link->next_of_link
                                   : &flat->of_link.items[record->link->slot]) =
            record->next_of_link;
        if (record->next_of_link) {
            record->next_of_link->previous_of_link = record->previous_of_link;
        }
    }
}

static void free_dead(Flat *flat) {
    LIST_EACH (dead, &flat->dead) {
        Record *record = *dead;
        state_release(record->entering);
        state_release(record->inside);
        state_release(record->leaving);
        volume_release((Volume *)record->item);
        path_release(record->path);
        g_free(record);
    }
    list_free(&flat->dead);
}

static void follow_unlink(Flat *flat, const Link *link) {
    for (Record *record; (record = records_of(flat, link));) {
        Record *parent = record->parent;
        *(record->previous ? &record->previous->next : &parent->first_child) = record->next;
        *(record->next ? &record->next->previous : &parent->last_child) = record->previous;
        mark(record->next ? record->next : parent);
        retire_subtree(flat, record);
    }
}

// A record that has not been walked is passed over: the walk gives it all its children.
static void follow_link(Flat *flat, const LinkChange *change) {
    if (change->previous) {
        for (Record *at = records_of(flat, change->previous); at; at = at->next_of_link) {
            mark(create(flat, change->link, at->parent, at));
        }
        return;
    }
    LIST_EACH (above, &change->link->parent->links) {
        for (Record *at = records_of(flat, *above); at; at = at->next_of_link) {
            if (at->inside) {
                mark(create(flat, change->link, at, NULL));
            }
        }
    }
}

static void follow_fields(Flat *flat, const Node *node) {
    LIST_EACH (link, &node->links) {
        for (Record *at = records_of(flat, *link); at; at = at->next_of_link) {
            at->stale = true;
            mark(at);
        }
    }
}

static void replace_state(State **place, State *state) {
    state_release(*place);
    *place = state;
}

static State *state_reaching(const Flat *flat, const Record *record) {
    return record->previous ? record->previous->leaving
           : record->parent ? record->parent->inside
                            : flat->initial;
}

static bool is_out_of_date(const Flat *flat, const Record *record) {
    return record->stale || !state_equal(record->entering, state_reaching(flat, record));
}

static void enter(Flat *flat, Record *record) {
    const Node *node = record_node(record);
    if (!record->inside) {
        CHILD_EACH (link, node) {
            create(flat, link, record, record->last_child);
        }
    }
    record->stale = false;
    replace_state(&record->entering, state_retain(state_reaching(flat, record)));
    replace_state(&record->inside, state_enter(record->entering, flat->scene, node, record));
    Item *item = record_make_item(record, flat->scene->resources);
    if (item_equal(item, record->item)) {
        volume_release((Volume *)item);
    } else {
        show(flat, record, false);
        volume_release((Volume *)record->item);
        record->item = item;
    }
    show(flat, record, record->item && !record->inside->hidden);
}

static void sort_marked_children(Record *record) {
    LIST(SortEntry) children = {0};
    for (Record *child = record->first_marked; child; child = child->next_marked) {
        if (!child->dead) {
            list_push(&children, (SortEntry){link_index(child->link), (uintptr_t)child});
        }
    }
    sort_by_key(children.items, children.count);
    record->first_marked = NULL;
    while (children.count > 0) {
        Record *child = (Record *)list_pop(&children).index;
        child->next_marked = record->first_marked;
        record->first_marked = child;
    }
    list_free(&children);
}

// The child to visit: `candidate` if a change has reached it, else the next that was marked.
static Record *choose_child(const Flat *flat, Record *parent, Record *candidate) {
    Record *child = candidate && is_out_of_date(flat, candidate) ? candidate : parent->first_marked;
    if (child && child->marked) {
        child->marked = false;
        parent->first_marked = child->next_marked;
    }
    return child;
}

static void leave(Record *record) {
    State *after = record->last_child ? record->last_child->leaving : record->inside;
    replace_state(&record->leaving, state_leave(record->entering, after, record_node(record)));
}

static size_t walk(Flat *flat) {
    size_t visits = 0;
    for (Record *record = flat->root; record; visits++) {
        if (is_out_of_date(flat, record)) {
            enter(flat, record);
        }
        sort_marked_children(record);
        Record *next = choose_child(flat, record, record->first_child);
        for (; !next && record; record = record->parent) {
            leave(record);
            next = record->parent ? choose_child(flat, record->parent, record->next) : NULL;
        }
        record = next;
    }
    return visits;
}

Flat *flat_new(Scene *scene) {
    Flat *flat = g_new(Flat, 1);
    *flat = (Flat){.scene = scene,
                   .initial = state_initial(scene->resources),
                   .lights = g_hash_table_new(NULL, NULL)};
    flat->root = create(flat, scene->root->links.items[0], NULL, NULL);
    walk(flat);
    return flat;
}

void flat_free(Flat *flat) {
    for (Record *record = flat->root; record; record = record_walk(record, flat->root)) {
        list_push(&flat->dead, record);
    }
    free_dead(flat);
    snapshot_release(flat->snapshot);
    volume_release(flat->tree);
    state_release(flat->initial);
    g_hash_table_unref(flat->lights);
    list_free(&flat->of_link);
    g_free(flat);
}

size_t flat_update(Flat *flat) {
    // Unless someone else holds it, the tree can now be changed in place.
    g_clear_pointer(&flat->snapshot, snapshot_release);
    const SceneChanges *changes = &flat->scene->changes;
    LIST_EACH (change, &changes->links) {
        if (change->linked) {
            follow_link(flat, change);
        } else {
            follow_unlink(flat, change->link);
        }
    }
    LIST_EACH (node, &changes->nodes) {
        follow_fields(flat, *node);
    }
    size_t visits = walk(flat);
    free_dead(flat);
    scene_forget_changes(flat->scene);
    return visits;
}

static void gather_lamps(const Flat *flat, Snapshot *snapshot) {
    LIST(SortEntry) shining = {0};
    GHashTableIter lights;
    g_hash_table_iter_init(&lights, flat->lights);
    for (void *light; g_hash_table_iter_next(&lights, &light, NULL);) {
        const Record *record = light;
        if (!record->inside->hidden && node_value(record_node(record), LIGHT_ON)->boolean) {
            list_push(&shining, (SortEntry){record->path->hash, (uintptr_t)record});
        }
    }
    sort_by_key(shining.items, shining.count);
    LIST_EACH (entry, &shining) {
        list_push(&snapshot->lamps, record_make_lamp((const Record *)entry->index));
    }
    list_free(&shining);
}

const Snapshot *flat_snapshot(Flat *flat) {
    if (flat->snapshot) {
        return flat->snapshot;
    }
    const Node *root = flat->scene->root;
    Snapshot *snapshot = flat->snapshot = g_new(Snapshot, 1);
    *snapshot = (Snapshot){
        .references = 1,
        .root = volume_retain(flat->tree),
        .studio = flat->scene->light_paths == 0,
        .up = node_value(root, ROOT_UP)->choice == UP_Z ? VEC3(0, 0, 1) : VEC3(0, 1, 0),
        .background = vec3_from(node_value(root, ROOT_BACKGROUND)->color.rgb),
        .exposure = node_value(root, ROOT_EXPOSURE)->number,
    };
    for (int i = 0; i < 3; i++) {
        snapshot->ambient_light.at[i] =
            color_to_linear(node_value(root, ROOT_AMBIENT_LIGHT)->color.rgb[i]);
    }
    gather_lamps(flat, snapshot);
    return snapshot;
}

const Scene *flat_scene(const Flat *flat) {
    return flat->scene;
}

// Searches the link's records and the parent's children in step, since either may be many.
static const Record *child_record(const Flat *flat, const Record *parent, const Link *link) {
    const Record *instance = records_of(flat, link), *child = parent->first_child;
    while (instance->parent != parent && child->link != link) {
        instance = instance->next_of_link;
        child = child->next;
    }
    return instance->parent == parent ? instance : child;
}

bool flat_find(const Flat *flat, const NodeRef *ref, Records *found, Error *error) {
    const Node *node = node_ref_resolve(ref, flat->scene, error);
    if (!node) {
        return false;
    }
    if (ref->is_path) {
        const Record *record = flat->root;
        for (size_t i = 1; i < ref->steps.count; i++) {
            const Step *step = &ref->steps.items[i];
            const Node *child = scene_find(flat->scene, step->id);
            record = child_record(flat, record,
                                  node_link_under(child, record_node(record), step->place));
        }
        list_push(found, record);
        return true;
    }
    LIST_EACH (link, &node->links) {
        for (const Record *at = records_of(flat, *link); at; at = at->next_of_link) {
            list_push(found, at);
        }
    }
    return true;
}

const Record *flat_first(const Flat *flat, const Node *node) {
    if (node->paths == 0) {
        return NULL;
    }
    LIST(const Link *) way = {0};
    while (node != flat->scene->root) {
        Link *const *link = node->links.items;
        while ((*link)->parent->paths == 0) {
            link++;
        }
        list_push(&way, *link);
        node = (*link)->parent;
    }
    const Record *record = flat->root;
    while (way.count > 0) {
        record = child_record(flat, record, list_pop(&way));
    }
    list_free(&way);
    return record;
}

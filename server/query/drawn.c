#include "query/drawn.h"

#include "flat/bounds_tree.h"
#include "flat/item.h"
#include "flat/visit.h"

enum { MANY_ELEMENTS = 1000 };

typedef struct {
    Drawn drawn;
    const Trail *trail;
    GHashTable *seen; // of items; NULL where none can come twice
} Gathering;

static guint hash_item(const void *data) {
    const Item *item = data;
    return (guint)item->path->hash + g_direct_hash(item->enclosure);
}

// Narrowing to an entry makes a new item each time.
static gboolean is_same_item(const void *first, const void *second) {
    const Item *a = first, *b = second;
    return a->path == b->path && a->geometry == b->geometry && a->enclosure == b->enclosure;
}

static Verdict gather(void *data, const Record *record, size_t depth G_GNUC_UNUSED) {
    Gathering *gathering = data;
    GHashTable *seen = gathering->seen;
    for (const Item *part = record->shown ? record->item : NULL; part; part = part->next_part) {
        Item *item =
            seen && g_hash_table_contains(seen, part) ? NULL : item_narrow(part, gathering->trail);
        if (item &&
            (!seen || (!g_hash_table_contains(seen, item) && g_hash_table_add(seen, item)))) {
            list_push(&gathering->drawn, &item->volume);
        } else {
            volume_release((Volume *)item);
        }
    }
    return VISIT_CONTINUE;
}

static bool names_an_entry(const Trail *trail) {
    for (uint32_t i = 0; i < trail->count; i++) {
        if (trail->entries[i] != EVERY_ENTRY) {
            return true;
        }
    }
    return false;
}

Drawn drawn_below(Flat *flat, const Occurrences *tops) {
    Drawn drawn = {0};
    LIST_EACH (top, tops) {
        const Volume *everything = top->record->parent ? NULL : flat_snapshot(flat)->root;
        if (everything && top->record->fields->type != &TYPE_INSTANCES) {
            list_push(&drawn, volume_retain(everything));
            return drawn;
        }
    }
    g_autoptr(GHashTable) seen = tops->count > 1 ? g_hash_table_new(hash_item, is_same_item) : NULL;
    Gathering gathering = {.seen = seen};
    // Single entries come last, so that they can be left out if all have been asked for.
    for (int narrow = 0; narrow < 2; narrow++) {
        LIST_EACH (top, tops) {
            gathering.trail = &top->trail;
            if (names_an_entry(&top->trail) == narrow) {
                visit_paths(&(PathWalk){{top->record}}, &(Visitor){&gathering, .enter = gather});
            }
        }
    }
    return gathering.drawn;
}

Drawn drawn_named(Flat *flat, const NodeRefs *tops) {
    Occurrences found = {0};
    LIST_EACH (ref, tops) {
        flat_find(flat, ref, &found, &(Error){0});
    }
    Drawn drawn = drawn_below(flat, &found);
    list_free(&found);
    return drawn;
}

void drawn_free(Drawn *drawn) {
    LIST_EACH (volume, drawn) {
        volume_release(*volume);
    }
    list_free(drawn);
}

Volume *drawn_tree(const Drawn *drawn) {
    if (drawn->count == 1) {
        return volume_retain(drawn->items[0]);
    }
    Volume *root = NULL;
    LIST_EACH (volume, drawn) {
        bounds_tree_insert(&root, (Item *)*volume);
    }
    return root;
}

Box drawn_loose_bounds(const Drawn *drawn) {
    Box bounds = BOX_EMPTY;
    LIST_EACH (volume, drawn) {
        box_add_box(&bounds, &(*volume)->bounds);
    }
    return bounds;
}

// One side of the box at a time, outermost first, so that most meshes are never read.
typedef struct {
    Box found;
    int axis, sign;
    LIST(uint64_t) read; // the large instances that have been read for another side
} Tightening;

static Verdict may_extend(void *data, const Box *box, const Item *item G_GNUC_UNUSED,
                          unsigned *notes G_GNUC_UNUSED) {
    const Tightening *search = data;
    int axis = search->axis;
    bool beyond = search->sign > 0 ? box->max.at[axis] > search->found.max.at[axis]
                                   : box->min.at[axis] < search->found.min.at[axis];
    return beyond ? VISIT_CONTINUE : VISIT_PRUNE;
}

static bool keeps_boxes_tight(const Affine *m) {
    for (int row = 0; row < 3; row++) {
        if ((m->axes[0].at[row] != 0) + (m->axes[1].at[row] != 0) + (m->axes[2].at[row] != 0) > 1) {
            return false;
        }
    }
    return true;
}

static bool was_read(Tightening *search, const Placed *placed) {
    enum { MOST_REMEMBERED = 64 };
    uint64_t name = placed_hash(placed->item, &placed->trail) + (uintptr_t)placed->item;
    LIST_EACH (read, &search->read) {
        if (*read == name) {
            return true;
        }
    }
    if (search->read.count < MOST_REMEMBERED) {
        list_push(&search->read, name);
    }
    return false;
}

static Verdict extend(void *data, const Placed *placed) {
    Tightening *search = data;
    const Geometry *geometry = placed->item->geometry;
    if (keeps_boxes_tight(&placed->world)) {
        box_add_box(&search->found, &placed->bounds);
    } else if (geometry->elements < MANY_ELEMENTS || !was_read(search, placed)) {
        Box tight = mesh_bounds(&geometry->mesh, &placed->world, NULL);
        box_add_box(&search->found, &tight);
    }
    return VISIT_CONTINUE;
}

Box drawn_tight_bounds(const Drawn *drawn) {
    Volume *root = drawn_tree(drawn);
    Tightening search = {BOX_EMPTY};
    for (int side = 0; side < 6; side++) {
        search.axis = side / 2;
        search.sign = side % 2 ? 1 : -1;
        Visitor visitor = {&search, .bounds = may_extend, .shape = extend};
        visitor.along.at[search.axis] = -search.sign;
        visit_drawn(root, &visitor);
    }
    list_free(&search.read);
    volume_release(root);
    return search.found;
}

typedef struct {
    Affine along; // takes a point to its dot product, as x
    double found;
} Reaching;

static Verdict may_reach_further(void *data, const Box *box, const Item *item G_GNUC_UNUSED,
                                 unsigned *notes G_GNUC_UNUSED) {
    const Reaching *search = data;
    return box_transform(box, &search->along).max.x > search->found ? VISIT_CONTINUE : VISIT_PRUNE;
}

static Verdict reach_further(void *data, const Placed *placed) {
    Reaching *search = data;
    Affine along = affine_multiply(&search->along, &placed->world);
    const Geometry *geometry = placed->item->geometry;
    search->found = greater(search->found, mesh_bounds(&geometry->mesh, &along, NULL).max.x);
    return VISIT_CONTINUE;
}

double drawn_reach(const Drawn *drawn, Vec3 direction) {
    Reaching search = {.found = -INFINITY};
    for (int axis = 0; axis < 3; axis++) {
        search.along.axes[axis].x = direction.at[axis];
    }
    LIST_EACH (volume, drawn) {
        visit_drawn(*volume,
                    &(Visitor){&search, .bounds = may_reach_further, .shape = reach_further,
                               .along = vec3_scale(direction, -1)});
    }
    return search.found;
}

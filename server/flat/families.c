#include "flat/families.h"

#include <string.h>
#include <xxhash.h>

// Frames whose origins agree to this many places a unit of their own count as one.
#define FRAME_STEPS 0x1p20

// What the items of a family have in common. It has no padding, since it is hashed.
typedef struct {
    const Path *path; // their parent's, or their own if they are the parts of a closed mesh
    const Enclosure *enclosure;
    Affine frame;
} Kinship;

typedef struct {
    Kinship kinship;
    LIST(const Item *) items;
} Family;

typedef struct {
    CapStore *store;
    const Section *section;
    GHashTable *families; // a set that owns them
    GHashTable *parents;  // a set of the paths above their items
} Census;

bool item_takes_caps(const Item *item) {
    // A billboard would need a new cap for every camera.
    return item->geometry->mesh.topology == TOPOLOGY_TRIANGLES &&
           !(item->enclosure && item->enclosure->within.kind == WITHIN_BILLBOARD);
}

static bool is_part(const Item *item) {
    return item->geometry->whole != item->geometry;
}

static bool may_have_kin(const Item *item) {
    return item_takes_caps(item) && !item->geometry->built &&
           (is_part(item) || item->geometry->closure != CLOSURE_CLOSED);
}

bool item_stands_alone(CapStore *store, const Item *item) {
    return !may_have_kin(item) || (!is_part(item) && geometry_is_closed(store, item->geometry));
}

Item item_borrow(const Item *item, Geometry *geometry) {
    Item copy = {{1, true, .traits = item->volume.traits, .bounds = item->volume.bounds}};
    size_t start = offsetof(Item, world);
    memcpy((char *)&copy + start, (const char *)item + start, sizeof copy - start);
    copy.geometry = geometry;
    copy.next_part = NULL;
    return copy;
}

// Takes the numbers that the user gave, from before each mesh got an origin of its own.
static Affine frame_of(const Item *item) {
    Affine frame = item->world;
    frame.origin = affine_point(&frame, vec3_scale(item->geometry->origin, -1));
    double step = largest_stretch(&frame) / FRAME_STEPS;
    for (int axis = 0; axis < 3; axis++) {
        // Adding 0 turns -0 into 0.
        frame.origin.at[axis] = step > 0 ? round(frame.origin.at[axis] / step) + 0.0 : 0;
        frame.axes[axis] = vec3_add(frame.axes[axis], VEC3(0, 0, 0));
    }
    return frame;
}

static Kinship kinship_of(CapStore *store, const Item *item) {
    bool keeps_to_itself = is_part(item) && geometry_is_closed(store, item->geometry->whole);
    return (Kinship){keeps_to_itself ? item->path : item->path->parent, item->enclosure,
                     frame_of(item)};
}

static guint hash_kinship(const void *kinship) {
    return (guint)XXH3_64bits(kinship, sizeof(Kinship));
}

static gboolean same_kinship(const void *a, const void *b) {
    return memcmp(a, b, sizeof(Kinship)) == 0;
}

static void family_free(void *family) {
    list_free(&((Family *)family)->items);
    g_free(family);
}

// A family's section has an outline, so the plane crosses one of its items.
static Verdict found_family(void *data, const Box *box, const Item *item,
                            unsigned *notes G_GNUC_UNUSED) {
    Census *census = data;
    if (!section_may_cap(census->section, box)) {
        return VISIT_PRUNE;
    }
    if (item && !item_stands_alone(census->store, item)) {
        Family family = {kinship_of(census->store, item)};
        g_hash_table_add(census->families, g_memdup2(&family, sizeof family));
        g_hash_table_add(census->parents, item->path->parent);
    }
    return item ? VISIT_PRUNE : VISIT_CONTINUE;
}

static Verdict enrol(void *data, const Box *box G_GNUC_UNUSED, const Item *item,
                     unsigned *notes G_GNUC_UNUSED) {
    const Census *census = data;
    if (!item || !may_have_kin(item) ||
        !g_hash_table_contains(census->parents, item->path->parent)) {
        return item ? VISIT_PRUNE : VISIT_CONTINUE;
    }
    Kinship kinship = kinship_of(census->store, item);
    Family *family = g_hash_table_lookup(census->families, &kinship);
    if (family && !item_stands_alone(census->store, item)) {
        list_push(&family->items, item);
    }
    return VISIT_PRUNE;
}

// An order that has no history, and is the same wherever the meshes stand together.
static int compare_items(const void *first, const void *second) {
    const Item *a = *(const Item *const *)first, *b = *(const Item *const *)second;
    if (a->geometry->order != b->geometry->order) {
        return a->geometry->order < b->geometry->order ? -1 : 1;
    }
    return (a->path->hash > b->path->hash) - (a->path->hash < b->path->hash);
}

// A surface that is there twice would seem to close itself.
static void drop_repeats(Family *family) {
    const Item **items = family->items.items;
    size_t kept = 0;
    for (size_t i = 0; i < family->items.count; i++) {
        if (kept == 0 || items[i]->geometry != items[kept - 1]->geometry) {
            items[kept++] = items[i];
        }
    }
    family->items.count = kept;
}

static void share_out(CapStore *store, Family *family, Shares *shares) {
    const Item **items = family->items.items;
    qsort(items, family->items.count, sizeof *items, compare_items);
    drop_repeats(family);
    size_t count = family->items.count;
    g_autofree Geometry **members = g_new(Geometry *, count);
    Box bounds = BOX_EMPTY;
    for (size_t i = 0; i < count; i++) {
        members[i] = items[i]->geometry;
        box_add_box(&bounds, &items[i]->volume.bounds);
    }
    Body *body = body_get(store, members, count);
    g_autofree bool *is_served = g_new0(bool, count);
    LIST_EACH (solid, &body->solids.list) {
        uint32_t member = solid->sample.sheet;
        if (!is_served[member]) {
            is_served[member] = true;
            list_push(shares, (Share){item_borrow(items[member], &body->geometry), items[member],
                                      resource_retain(body), member});
            list_last(shares)->stand_in.world = items[0]->world;
            list_last(shares)->stand_in.volume.bounds = bounds;
        }
    }
    resource_release(body);
}

Shares families_find(CapStore *store, const Volume *root, const Section *section) {
    g_autoptr(GHashTable) families =
        g_hash_table_new_full(hash_kinship, same_kinship, family_free, NULL);
    g_autoptr(GHashTable) parents = g_hash_table_new(NULL, NULL);
    Census census = {store, section, families, parents};
    visit_drawn(root, &(Visitor){&census, .bounds = found_family});
    Shares shares = {0};
    if (g_hash_table_size(families) > 0) {
        visit_drawn(root, &(Visitor){&census, .bounds = enrol});
    }
    TABLE_EACH (family, families) {
        share_out(store, family, &shares);
    }
    return shares;
}

void shares_free(Shares *shares) {
    LIST_EACH (share, shares) {
        resource_release(share->body);
    }
    list_free(shares);
}

typedef struct {
    const Section *section;
    Box outlines; // of the items that may lend a cap its outline
    bool kin_differs;
} Watch;

static Verdict add_outline(void *data, const Box *box, const Item *item,
                           unsigned *notes G_GNUC_UNUSED) {
    Watch *watch = data;
    if (!section_may_cap(watch->section, box) || box_contains(&watch->outlines, box)) {
        return VISIT_PRUNE;
    }
    if (item && may_have_kin(item)) {
        box_add_box(&watch->outlines, box);
    }
    return item ? VISIT_PRUNE : VISIT_CONTINUE;
}

static bool is_undecided(void *watch, const Volume *volume G_GNUC_UNUSED) {
    return !((Watch *)watch)->kin_differs;
}

static void note_difference(void *watch, const Volume *volume) {
    ((Watch *)watch)->kin_differs |= !volume->is_item || may_have_kin((const Item *)volume);
}

Box families_disturbed(const Volume *before, const Volume *after, const Section *section) {
    enum { MOST_COMPARISONS = 10000 };
    Watch watch = {section, BOX_EMPTY};
    visit_differences(before, after,
                      &(TreeDiff){&watch, is_undecided, note_difference, MOST_COMPARISONS});
    if (watch.kin_differs) {
        visit_drawn(before, &(Visitor){&watch, .bounds = add_outline});
        visit_drawn(after, &(Visitor){&watch, .bounds = add_outline});
    }
    return watch.outlines;
}

#include "flat/cutaway.h"

#include <string.h>
#include <xxhash.h>

#include "flat/families.h"

enum { VISITOR_BITS = 16, VISITOR_NOTES = (1 << VISITOR_BITS) - 1 };

// It has no padding, since it is hashed.
typedef struct {
    const Item *item; // a shape or a stand-in
    size_t plane;
    HalfSpace half; // entries that the plane cuts alike share a cap
} CapKey;

typedef struct {
    CapKey key;
    Cap cap;
    Body *body;
} KeptCap;

// A GAtomicRcBox.
typedef struct Cutaway {
    Section section;
    CapStore *store;
    Volume *root;

    gsize shares_once;
    Shares shares;
    pthread_mutex_t lock;
    GHashTable *caps; // a set of KeptCaps, which it owns
} Cutaway;

static guint hash_key(const void *key) {
    return (guint)XXH3_64bits(key, sizeof(CapKey));
}

static gboolean same_key(const void *a, const void *b) {
    return memcmp(a, b, sizeof(CapKey)) == 0;
}

static void kept_cap_free(void *data) {
    KeptCap *kept = data;
    resource_release(kept->cap.mesh);
    resource_release(kept->body);
    g_free(kept);
}

static Cutaway *cutaway_new(const Section *section, CapStore *store, const Volume *root) {
    Cutaway *cutaway = g_atomic_rc_box_new(Cutaway);
    *cutaway = (Cutaway){*section, resource_retain(store), volume_retain(root),
                         .caps = g_hash_table_new_full(hash_key, same_key, kept_cap_free, NULL)};
    pthread_mutex_init(&cutaway->lock, NULL);
    return cutaway;
}

static void cutaway_clear(void *data) {
    Cutaway *cutaway = data;
    g_hash_table_unref(cutaway->caps);
    pthread_mutex_destroy(&cutaway->lock);
    shares_free(&cutaway->shares);
    volume_release(cutaway->root);
    resource_release(cutaway->store);
}

Cutaway *cutaway_for_root(Cutaway *cutaway, const Volume *root) {
    return !cutaway                ? NULL
           : cutaway->root == root ? g_atomic_rc_box_acquire(cutaway)
                                   : cutaway_new(&cutaway->section, cutaway->store, root);
}

void cutaway_release(Cutaway *cutaway) {
    if (cutaway) {
        g_atomic_rc_box_release_full(cutaway, cutaway_clear);
    }
}

Snapshot *snapshot_with_section(const Snapshot *snapshot, const Section *section, CapStore *store) {
    Snapshot *cut = snapshot_with_root(snapshot, snapshot->root);
    cutaway_release(cut->cutaway);
    cut->cutaway = cutaway_new(section, store, cut->root);
    return cut;
}

const Section *snapshot_section(const Snapshot *snapshot) {
    return snapshot->cutaway ? &snapshot->cutaway->section : NULL;
}

// Caps

// `share` is NULL for a shape that stands alone.
static KeptCap *kept_cap_new(const Cutaway *cutaway, const CapKey *key, const Share *share) {
    const Item *shape = share ? share->shape : key->item;
    Body *body =
        share ? resource_retain(share->body) : body_get(cutaway->store, &shape->geometry, 1);
    bool painted = cutaway->section.planes[key->plane].painted;
    CapMesh *mesh = cap_mesh_get(cutaway->store,
                                 &(CapOrder){body, share ? share->member : 0,
                                             painted ? NULL : &shape->geometry->mesh, key->half});
    KeptCap *kept = g_new(KeptCap, 1);
    *kept = (KeptCap){*key, {item_borrow(shape, &mesh->geometry), shape, mesh->frame, mesh}, body};
    kept->cap.item.is_further_part = true;
    kept->cap.item.cull = shape->cull == CULL_BACK ? CULL_BACK : CULL_NONE;
    kept->cap.to_shape.origin =
        vec3_add(mesh->frame.origin, vec3_sub(body->geometry.origin, shape->geometry->origin));
    return kept;
}

// No lock is held while one is made, so another thread may have been quicker.
static const KeptCap *keep_cap(Cutaway *cutaway, KeptCap *made) {
    pthread_mutex_lock(&cutaway->lock);
    const KeptCap *earlier = g_hash_table_lookup(cutaway->caps, made);
    if (!earlier) {
        g_hash_table_add(cutaway->caps, made);
    }
    pthread_mutex_unlock(&cutaway->lock);
    if (!earlier) {
        return made;
    }
    kept_cap_free(made);
    return earlier;
}

// NULL if there are too many.
static const KeptCap *find_cap(Cutaway *cutaway, const Placed *placed, size_t plane,
                               const Share *share) {
    const CapKey key = {placed->item, plane,
                        section_in_mesh(&cutaway->section.planes[plane],
                                        &placed->item->geometry->bounds, &placed->world)};
    pthread_mutex_lock(&cutaway->lock);
    const KeptCap *found = g_hash_table_lookup(cutaway->caps, &key);
    bool is_full = g_hash_table_size(cutaway->caps) >= LIMIT_SECTION_CAPS;
    pthread_mutex_unlock(&cutaway->lock);
    return found || is_full ? found : keep_cap(cutaway, kept_cap_new(cutaway, &key, share));
}

// A room or a sky is drawn from within, and what it encloses is not matter.
static bool shows_its_outside(const Item *item, const Body *body) {
    return item->cull != (body->solids.faces_inward ? CULL_BACK : CULL_FRONT);
}

// Fills in a cap for each plane that has one, and notes whether they leave the instance open.
static void find_caps(Cutaway *cutaway, Placed *placed, const Share *share, const Cap **caps) {
    const Item *item = placed->item;
    bool is_solid = item_takes_caps(item) && affine_determinant(&placed->world) != 0 &&
                    (share || item_stands_alone(cutaway->store, item));
    for (size_t i = 0; i < cutaway->section.count; i++) {
        if (!(placed->cut.planes >> i & 1)) {
            continue;
        }
        const KeptCap *kept = is_solid && cutaway->section.planes[i].capped
                                  ? find_cap(cutaway, placed, i, share)
                                  : NULL;
        if (!kept || !shows_its_outside(item, kept->body)) {
            placed->cut.is_open = true;
            continue;
        }
        placed->cut.is_open |= !kept->body->solids.is_complete || kept->cap.mesh->is_partial;
        caps[i] = kept->cap.mesh->geometry.elements > 0 ? &kept->cap : NULL;
    }
}

// The walk

typedef struct {
    Cutaway *cutaway;
    const Visitor *visitor;
    const Share *share; // NULL while it is in the tree
} Walk;

static Verdict hand_over(const Visitor *visitor, const Placed *placed) {
    return visitor->shape ? visitor->shape(visitor->data, placed) : VISIT_CONTINUE;
}

static Verdict hand_over_cap(const Walk *walk, const Placed *shape, size_t index, const Cap *cap) {
    const Visitor *visitor = walk->visitor;
    const SectionPlane *plane = &walk->cutaway->section.planes[index];
    Placed placed = *shape;
    placed.item = &cap->item;
    placed.world = affine_multiply(&shape->world, &cap->mesh->frame);
    // It was cut a rounding's width outside the plane.
    placed.world.origin = vec3_along(placed.world.origin, plane->kept.normal,
                                     -half_space_height(&plane->kept, placed.world.origin));
    placed.bounds = box_transform(&cap->mesh->geometry.bounds, &placed.world);
    cut_narrow_to_cap(&placed.cut, index, &cap->mesh->geometry.bounds, &placed.world);
    if (plane->painted) {
        memcpy(placed.color, plane->color, sizeof plane->color);
    }
    Verdict verdict = visitor->bounds ? visitor->bounds(visitor->data, &placed.bounds, placed.item,
                                                        &(unsigned){0})
                                      : VISIT_CONTINUE;
    return verdict == VISIT_CONTINUE ? hand_over(visitor, &placed) : verdict;
}

static Verdict cut_shape(void *data, const Placed *whole) {
    const Walk *walk = data;
    const Section *section = &walk->cutaway->section;
    Placed placed = *whole;
    if (!section_cut(section, &placed.item->geometry->bounds, &placed.world, &placed.cut)) {
        return VISIT_CONTINUE;
    }
    const Cap *caps[LIMIT_SECTION_PLANES] = {0};
    if (placed.cut.planes) {
        find_caps(walk->cutaway, &placed, walk->share, caps);
    }
    Verdict verdict = walk->share ? VISIT_CONTINUE : hand_over(walk->visitor, &placed);
    for (size_t i = 0; i < section->count && verdict != VISIT_STOP; i++) {
        verdict = caps[i] ? hand_over_cap(walk, &placed, i, caps[i]) : verdict;
    }
    return verdict;
}

static Verdict cut_box(void *data, const Box *box, const Item *item, unsigned *notes) {
    const Walk *walk = data;
    const Visitor *visitor = walk->visitor;
    unsigned cleared = *notes >> VISITOR_BITS, own = *notes & VISITOR_NOTES;
    if (!section_reaches(&walk->cutaway->section, box, &cleared)) {
        return VISIT_PRUNE;
    }
    item = item && walk->share ? walk->share->shape : item;
    Verdict verdict =
        visitor->bounds ? visitor->bounds(visitor->data, box, item, &own) : VISIT_CONTINUE;
    *notes = cleared << VISITOR_BITS | own;
    return verdict;
}

bool visit_shown(const Snapshot *snapshot, const Visitor *visitor) {
    Cutaway *cutaway = snapshot->cutaway;
    if (!cutaway) {
        return visit_drawn(snapshot->root, visitor);
    }
    if (g_once_init_enter(&cutaway->shares_once)) {
        cutaway->shares = families_find(cutaway->store, cutaway->root, &cutaway->section);
        g_once_init_leave(&cutaway->shares_once, true);
    }
    Walk walk = {cutaway, visitor};
    Visitor cutter = *visitor;
    cutter.data = &walk;
    cutter.bounds = cut_box;
    cutter.shape = cut_shape;
    bool goes_on = visit_drawn(cutaway->root, &cutter);
    LIST_EACH (share, &cutaway->shares) {
        walk.share = share;
        goes_on = goes_on && visit_drawn(&share->stand_in.volume, &cutter);
    }
    return goes_on;
}

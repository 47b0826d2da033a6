#include "flat/joints.h"

#include "flat/state.h"
#include "scene/deformation.h"

#define UNRELATED SIZE_MAX

// The place of a node that counts.
typedef struct {
    size_t distance;      // from the shape up to where this place branches off, or UNRELATED
    const Record *record; // NULL outside what is shown
    Affine frame;         // within the shape's
} Place;

static const Place NOWHERE = {UNRELATED};

// The node's frame within its parent's, with what earlier siblings have left in the transform.
// The entries of an instances node are no part of it.
static Affine step_to(const Node *node, const Record *record) {
    Affine local = local_transform(record ? record->fields : node_shown_fields(node));
    if (!record || !record->link->parent) {
        return local;
    }
    const Affine *above = &record->parent->inside->world, *reaching = &record->entering->world;
    Affine leaked;
    if (affine_equal(above, reaching) || !affine_invert(above, &leaked)) {
        return local;
    }
    leaked = affine_multiply(&leaked, reaching);
    return affine_multiply(&leaked, &local);
}

static void note_place(GHashTable *places, const Node *node, const Place *place) {
    g_hash_table_insert(places, (void *)node, g_memdup2(place, sizeof *place));
}

// An attached one, if it has any.
static const Node *some_parent(const Node *node) {
    PLACE_EACH (link, node) {
        if (link->parent && (node->paths == 0 || link->parent->paths > 0)) {
            return link->parent;
        }
    }
    return NULL;
}

// The shape and what is above it in its own scene.
static void place_ancestors(GHashTable *places, const Record *shape) {
    Place place = {0, shape, AFFINE_IDENTITY};
    for (const Node *node = record_node(shape); node; place.distance++) {
        note_place(places, node, &place);
        Affine step = step_to(node, place.record), back;
        if (!affine_invert(&step, &back)) {
            break;
        }
        place.frame = affine_multiply(&place.frame, &back);
        place.record = place.record && place.record->link->parent ? place.record->parent : NULL;
        node = place.record ? record_node(place.record) : some_parent(node);
    }
}

// All its parents have been placed.
static Place place_below_parents(GHashTable *places, const Node *node) {
    const Place *nearest = &NOWHERE;
    const Link *way = NULL;
    PLACE_EACH (link, node) {
        const Place *above = g_hash_table_lookup(places, link->parent);
        if (above && above->distance < nearest->distance) {
            nearest = above;
            way = link;
        }
    }
    if (!way) {
        return NOWHERE;
    }
    const Record *record = nearest->record ? record_child(nearest->record, way) : NULL;
    Affine step = step_to(node, record);
    return (Place){nearest->distance, record, affine_multiply(&nearest->frame, &step)};
}

static const Place *place_of(GHashTable *places, const Node *joint) {
    LIST(const Node *) open = {0};
    list_push(&open, joint);
    while (open.count > 0) {
        const Node *node = *list_last(&open);
        size_t count = open.count;
        if (g_hash_table_contains(places, node)) {
            open.count--;
            continue;
        }
        PLACE_EACH (link, node) {
            if (link->parent && !g_hash_table_contains(places, link->parent)) {
                list_push(&open, link->parent);
            }
        }
        if (open.count == count) {
            Place place = place_below_parents(places, node);
            note_place(places, node, &place);
        }
    }
    list_free(&open);
    return g_hash_table_lookup(places, joint);
}

JointPoses joints_locate(const Record *shape, bool *looked_outside) {
    g_autoptr(GHashTable) places = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    place_ancestors(places, shape);
    const GPtrArray *ids = deformation_joints(shape->fields);
    JointPoses frames = {0};
    *looked_outside = false;
    for (guint i = 0; i < ids->len; i++) {
        const Node *joint = scene_find(record_scene(shape), ids->pdata[i]);
        const Place *place = joint ? place_of(places, joint) : &NOWHERE;
        list_push(&frames, (JointPose){place->frame, place->distance != UNRELATED});
        *looked_outside |= joint && !place->record;
    }
    return frames;
}

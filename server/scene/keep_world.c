#include "scene/keep_world.h"

#include "scene/nodes/switch.h"
#include "scene/rule.h"

static const FieldSet *posed(const Node *node, GHashTable *poses) {
    const FieldSet *fields = g_hash_table_lookup(poses, node);
    return fields ? fields : node->fields;
}

// `restore` is taken as stored, since that is what a node's `leaking` counts.
static bool leaks(const Link *link, GHashTable *poses) {
    return restore_in_force(link->child->fields) == RESTORE_NONE &&
           field_value(posed(link->child, poses), NODE_VISIBLE)->boolean &&
           !switch_passes_over(posed(link->parent, poses), link);
}

typedef struct {
    const Node *node;
    const Link *next;
    Affine matrix;
    uint32_t leaking; // of the children passed
} Partial;

// What the parent's children before `end` leave in the transform. `known` spares shared subtrees a
// second walk.
static Affine leaked_before(const Link *end, GHashTable *poses, GHashTable *known) {
    LIST(Partial) way = {0};
    list_push(&way, (Partial){end->parent, node_child_at(end->parent, 0), AFFINE_IDENTITY});
    while (way.items[0].next != end && way.items[0].leaking < end->parent->leaking) {
        Partial *at = list_last(&way);
        if (at->leaking == at->node->leaking) {
            g_hash_table_insert(known, (void *)at->node, g_memdup2(&at->matrix, sizeof(Affine)));
            way.count--;
            continue;
        }
        const Node *child = at->next->child;
        const Affine *leaked =
            leaks(at->next, poses) ? g_hash_table_lookup(known, child) : &AFFINE_IDENTITY;
        if (leaked) {
            at->matrix = affine_multiply(&at->matrix, leaked);
            at->leaking += restore_in_force(child->fields) == RESTORE_NONE;
            at->next = link_next(at->next);
        } else {
            list_push(&way, (Partial){child, node_child_at(child, 0),
                                      local_transform(posed(child, poses))});
        }
    }
    Affine matrix = way.items[0].matrix;
    list_free(&way);
    return matrix;
}

Standing standing_of(const Scene *scene, const Link *link, GHashTable *poses) {
    g_autoptr(GHashTable) known = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Affine matrix = AFFINE_IDENTITY;
    for (;; link = node_first_place(link->parent)) {
        const Node *parent = link->parent;
        if (parent->leaking > 0 && !node_type(parent)->sealed) {
            Affine leaked = leaked_before(link, poses, known);
            matrix = affine_multiply(&leaked, &matrix);
        }
        if (parent == scene->root || parent->links.count != 1 ||
            node_type(parent) == &TYPE_INSTANCES) {
            return (Standing){parent, matrix};
        }
        Affine local = local_transform(posed(parent, poses));
        matrix = affine_multiply(&local, &matrix);
    }
}

static bool is_storable(const Affine *m) {
    return vec3_length(m->origin) + vec3_length(m->axes[0]) + vec3_length(m->axes[1]) +
               vec3_length(m->axes[2]) <=
           LIMIT_MAGNITUDE;
}

static bool find_correction(const Node *node, const Standing *from, const Standing *to,
                            Affine *correction, Error *error) {
    if (from->top != to->top || node->links.count != 1) {
        return fail_field(error, "keep_world",
                          "keep_world needs one place in the world before and after, but '%s' or a "
                          "node above it is shared, instanced or detached",
                          node->id);
    }
    if (!affine_invert(&to->matrix, correction)) {
        return fail_field(error, "keep_world", "the new parent is scaled flat, so '%s' cannot stay",
                          node->id);
    }
    *correction = affine_multiply(correction, &from->matrix);
    return true;
}

FieldSet *keep_world_fields(const Node *node, const Standing *from, const Standing *to,
                            FieldMask *unset, Error *error) {
    Affine correction;
    if (!find_correction(node, from, to, &correction, error)) {
        return NULL;
    }
    FieldSet *without_matrix = field_set_merge(node->fields, NULL, FIELD_BIT(NODE_MATRIX));
    Affine outer = local_transform(without_matrix), whole = local_transform(node->fields);
    field_set_release(without_matrix);
    outer = affine_multiply(&correction, &outer);
    whole = affine_multiply(&correction, &whole);
    if (!is_storable(&outer) || !is_storable(&whole)) {
        (void)fail_field(error, "keep_world", "staying would take numbers beyond %g",
                         LIMIT_MAGNITUDE);
        return NULL;
    }
    Value values[NODE_OWN] = {0};
    FieldMask set = FIELD_BIT(NODE_TRANSLATION);
    const FieldMask turn = FIELD_BIT(NODE_ROTATION) | FIELD_BIT(NODE_SCALE);
    Vec3 origin = outer.origin;
    correction.origin = VEC3(0, 0, 0);
    *unset = 0;
    if (affine_equal(&correction, &AFFINE_IDENTITY)) {
        // The rotation and the scale stay as they were written.
    } else if (affine_decompose(&outer, 1e-12, values[NODE_ROTATION].numbers,
                                values[NODE_SCALE].numbers)) {
        set |= turn;
    } else {
        origin = whole.origin;
        whole.origin = VEC3(0, 0, 0);
        values[NODE_MATRIX].matrix = g_rc_box_dup(sizeof whole, &whole);
        set |= FIELD_BIT(NODE_MATRIX);
        *unset = turn;
    }
    for (int i = 0; i < 3; i++) {
        values[NODE_TRANSLATION].numbers[i] = origin.at[i] + 0.0; // no negative zeros
    }
    FieldSet *fields = field_set_new(node_type(node), set, values);
    g_clear_pointer(&values[NODE_MATRIX].matrix, g_rc_box_release);
    return fields;
}

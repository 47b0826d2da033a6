#include "scene/rule.h"

#include <string.h>

#include "scene/nodes/light.h"

// A longer chain of materials that name materials is taken to be a cycle.
enum { LONGEST_CHAIN = 32 };

#define TRANSFORM_FIELDS (FIELD_BIT(NODE_MATRIX + 1) - FIELD_BIT(NODE_TRANSLATION))

static size_t size_in_appearance(const Field *field) {
    switch (field->kind) {
    case FIELD_COLOR:
        return 3 * sizeof(double);
    case FIELD_CHOICE:
        return sizeof(int32_t);
    case FIELD_TEXTURE:
        return sizeof(Texture *);
    default:
        return sizeof(double);
    }
}

static void appearance_set(Appearance *appearance, const Field *field, const Value *value) {
    memcpy((char *)appearance + field->offset, value, size_in_appearance(field));
}

Value appearance_value(const Appearance *appearance, const Field *field) {
    Value value = {0};
    memcpy(&value, (const char *)appearance + field->offset, size_in_appearance(field));
    return value;
}

Appearance state_appearance(const State *state) {
    Appearance appearance = state->material->appearance;
    appearance.paint = state->paint;
    return appearance;
}

State *state_initial(Resources *resources) {
    Appearance appearance = {0};
    MASK_EACH (index, APPEARANCE_FIELDS) {
        appearance_set(&appearance, &COMMON_FIELDS[index], &COMMON_FIELDS[index].initial);
    }
    State *state = g_new(State, 1);
    *state = (State){.references = 1,
                     .world = AFFINE_IDENTITY,
                     .paint = appearance.paint,
                     .material = material_get(resources, &appearance)};
    return state;
}

static State *state_copy(const State *state) {
    State *copy = g_memdup2(state, sizeof *state);
    copy->references = 1;
    resource_retain(copy->material);
    resource_retain(copy->lights);
    return copy;
}

State *state_retain(State *state) {
    state->references++;
    return state;
}

void state_release(State *state) {
    if (state && --state->references == 0) {
        resource_release(state->material);
        resource_release(state->lights);
        g_free(state);
    }
}

bool state_equal(const State *a, const State *b) {
    return a == b ||
           (a->material == b->material && a->lights == b->lights && a->label == b->label &&
            a->overridden == b->overridden && a->hidden == b->hidden &&
            a->unpickable == b->unpickable && a->paint.opacity == b->paint.opacity &&
            a->paint.color[0] == b->paint.color[0] && a->paint.color[1] == b->paint.color[1] &&
            a->paint.color[2] == b->paint.color[2] && affine_equal(&a->world, &b->world));
}

// The node, then its material, then that one's. Just the node if they make a cycle.
static size_t material_chain(const Scene *scene, const Node *node,
                             const Node *chain[LONGEST_CHAIN]) {
    size_t length = 0;
    do {
        if (length == LONGEST_CHAIN) {
            return 1;
        }
        chain[length++] = node;
        node = field_is_set(node->fields, NODE_MATERIAL)
                   ? scene_find(scene, node_value(node, NODE_MATERIAL)->text)
                   : NULL;
    } while (node && node_type(node) == &TYPE_MATERIAL);
    return length;
}

const char *material_problem(const Scene *scene, const Node *node) {
    const Node *chain[LONGEST_CHAIN];
    if (!field_is_set(node->fields, NODE_MATERIAL) || material_chain(scene, node, chain) > 1) {
        return NULL;
    }
    const Node *target = scene_find(scene, node_value(node, NODE_MATERIAL)->text);
    return !target                               ? "does not exist"
           : node_type(target) != &TYPE_MATERIAL ? "is not a material node"
                                                 : "leads round in a cycle of materials";
}

static void apply_appearance(State *state, const Scene *scene, const Node *node) {
    const Node *chain[LONGEST_CHAIN];
    Appearance appearance = state_appearance(state);
    FieldMask applied = 0;
    for (size_t i = material_chain(scene, node, chain); i-- > 0;) {
        FieldMask fields = chain[i]->fields->mask & APPEARANCE_FIELDS & ~state->overridden;
        MASK_EACH (index, fields) {
            appearance_set(&appearance, &COMMON_FIELDS[index], node_value(chain[i], index));
        }
        applied |= fields;
        state->overridden |= node_value(chain[i], NODE_OVERRIDE)->boolean ? applied : 0;
    }
    state->paint = appearance.paint;
    if (applied & ~(FIELD_BIT(NODE_COLOR) | FIELD_BIT(NODE_OPACITY))) {
        Material *material = material_get(scene->resources, &appearance);
        resource_release(state->material);
        state->material = material;
    }
}

static void apply_transform(State *state, const Node *node) {
    Affine local = affine_compose(vec3_from(node_value(node, NODE_TRANSLATION)->numbers),
                                  node_value(node, NODE_ROTATION)->numbers,
                                  vec3_from(node_value(node, NODE_SCALE)->numbers));
    if (field_is_set(node->fields, NODE_MATRIX)) {
        local = affine_multiply(&local, node_value(node, NODE_MATRIX)->matrix);
    }
    state->world = affine_multiply(&state->world, &local);
}

State *state_enter(State *before, const Scene *scene, const Node *node, const void *instance) {
    State *state = state_copy(before);
    FieldMask set = node->fields->mask;
    state->hidden |= !node_value(node, NODE_VISIBLE)->boolean;
    state->unpickable |= !node_value(node, NODE_PICKABLE)->boolean;
    if (set & FIELD_BIT(NODE_LABEL)) {
        state->label = (uint32_t)node_value(node, NODE_LABEL)->number;
    }
    if (set & TRANSFORM_FIELDS) {
        apply_transform(state, node);
    }
    if (set & (APPEARANCE_FIELDS | FIELD_BIT(NODE_MATERIAL))) {
        apply_appearance(state, scene, node);
    }
    if (node_type(node) == &TYPE_LIGHT && !node_value(node, LIGHT_GLOBAL)->boolean) {
        state->lights = light_scope_get(scene->resources, before->lights, instance);
        resource_release(before->lights);
    }
    return state;
}

State *state_leave(State *before, State *after, const Node *node) {
    Restore restore = field_is_set(node->fields, NODE_RESTORE)
                          ? (Restore)node_value(node, NODE_RESTORE)->choice
                          : node_type(node)->restore;
    if (restore == RESTORE_ALL || !node_value(node, NODE_VISIBLE)->boolean) {
        return state_retain(before);
    }
    State *state = state_copy(after);
    state->unpickable = before->unpickable;
    if (restore == RESTORE_TRANSFORM) {
        state->world = before->world;
    }
    return state;
}

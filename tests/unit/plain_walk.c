#include "plain_walk.h"

#include <string.h>

#include "scene/nodes/light.h"

static const size_t INHERITED_FIELDS[WALK_INHERITED] = {NODE_OPACITY, NODE_ROUGHNESS};

static void multiply(double world[16], const double local[16]) {
    double product[16] = {0};
    for (int i = 0; i < 16; i++) {
        for (int k = 0; k < 4; k++) {
            product[i] += world[k * 4 + i % 4] * local[i / 4 * 4 + k];
        }
    }
    memcpy(world, product, sizeof product);
}

static void apply_transform(const Node *node, double world[16]) {
    const double *t = node_value(node, NODE_TRANSLATION)->numbers;
    const double *s = node_value(node, NODE_SCALE)->numbers;
    const double *q = node_value(node, NODE_ROTATION)->numbers;
    double x = q[0], y = q[1], z = q[2], w = q[3];
    multiply(world, (double[]){1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, t[0], t[1], t[2], 1});
    // A unit quaternion's rotation is its left product times its conjugate's right product.
    multiply(world, (double[]){w, z, -y, -x, -z, w, x, -y, y, -x, w, -z, x, y, z, w});
    multiply(world, (double[]){w, z, -y, x, -z, w, x, y, y, -x, w, z, -x, -y, -z, w});
    multiply(world, (double[]){s[0], 0, 0, 0, 0, s[1], 0, 0, 0, 0, s[2], 0, 0, 0, 0, 1});
}

static const Node *material_of(const Scene *scene, const Node *node) {
    const Node *material = field_is_set(node->fields, NODE_MATERIAL)
                               ? scene_find(scene, node_value(node, NODE_MATERIAL)->text)
                               : NULL;
    return material && node_type(material) == &TYPE_MATERIAL ? material : NULL;
}

static bool materials_end(const Scene *scene, const Node *node) {
    for (size_t left = g_hash_table_size(scene->nodes); node && left > 0; left--) {
        node = material_of(scene, node);
    }
    return !node;
}

static void apply_appearance(const Scene *scene, const Node *node, WalkState *state, bool *set) {
    if (material_of(scene, node) && materials_end(scene, node)) {
        apply_appearance(scene, material_of(scene, node), state, set);
    }
    for (int i = 0; i < WALK_INHERITED; i++) {
        if (field_is_set(node->fields, INHERITED_FIELDS[i]) && !state->overridden[i]) {
            state->inherited[i] = node_value(node, INHERITED_FIELDS[i])->number;
            set[i] = true;
        }
        state->overridden[i] |= set[i] && node_value(node, NODE_OVERRIDE)->boolean;
    }
}

static void apply_light(PlainWalk *walk, const Node *node, const char *path, WalkState *state) {
    if (node_value(node, LIGHT_ON)->boolean) {
        g_hash_table_insert(walk->lights, g_strdup(path), g_memdup2(state, sizeof *state));
    }
    if (!node_value(node, LIGHT_GLOBAL)->boolean) {
        g_autofree char *lights = g_strconcat(path, " ", state->lights, NULL);
        state->lights = g_string_chunk_insert(walk->strings, lights);
    }
}

static void restore(const Node *node, const WalkState *before, WalkState *state) {
    const NodeType *type = node_type(node);
    int mode = field_is_set(node->fields, NODE_RESTORE) ? node_value(node, NODE_RESTORE)->choice
               : type == &TYPE_TRANSFORM || type == &TYPE_MATERIAL ? RESTORE_NONE
               : type == &TYPE_LIGHT                               ? RESTORE_TRANSFORM
                                                                   : RESTORE_ALL;
    if (mode == RESTORE_ALL) {
        *state = *before;
    } else if (mode == RESTORE_TRANSFORM) {
        memcpy(state->world, before->world, sizeof state->world);
    }
    state->pickable = before->pickable;
}

static void visit(PlainWalk *walk, const Scene *scene, const Link *link, const char *above,
                  WalkState *state) {
    const Node *node = link->child;
    if (!node_value(node, NODE_VISIBLE)->boolean) {
        return;
    }
    g_autofree char *path = g_strdup_printf("%s/%s#%u", above, node->id, link->place);
    const WalkState before = *state;
    apply_transform(node, state->world);
    state->pickable &= node_value(node, NODE_PICKABLE)->boolean;
    if (field_is_set(node->fields, NODE_LABEL)) {
        state->label = node_value(node, NODE_LABEL)->number;
    }
    if (node_type(node) == &TYPE_LIGHT) {
        apply_light(walk, node, path, state);
    } else {
        apply_appearance(scene, node, state, (bool[WALK_INHERITED]){0});
    }
    if (node_type(node) == &TYPE_BOX) {
        g_hash_table_insert(walk->shapes, g_strdup(path), g_memdup2(state, sizeof *state));
    }
    CHILD_EACH (child, node) {
        visit(walk, scene, child, path, state);
    }
    restore(node, &before, state);
}

static void count_paths(PlainWalk *walk, const Node *node) {
    walk->paths++;
    walk->light_paths += node_type(node) == &TYPE_LIGHT;
    CHILD_EACH (link, node) {
        count_paths(walk, link->child);
    }
}

PlainWalk plain_walk(const Scene *scene) {
    PlainWalk walk = {g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                      .strings = g_string_chunk_new(1024)};
    WalkState state = {{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1},
                       {1, COMMON_FIELDS[NODE_ROUGHNESS].initial.number},
                       .pickable = true,
                       .lights = ""};
    visit(&walk, scene, scene->root->links.items[0], "", &state);
    count_paths(&walk, scene->root);
    return walk;
}

void plain_walk_clear(PlainWalk *walk) {
    g_hash_table_unref(walk->shapes);
    g_hash_table_unref(walk->lights);
    g_string_chunk_free(walk->strings);
}

// Turns the default scene's hierarchy into groups. Nothing recurses: it may be of any depth.

#include "base/json_writer.h"
#include "formats/reader/gltf_motion.h"

#define NO_PARENT SIZE_MAX
// What rounding to a few digits leaves in a matrix that has none.
#define FLOAT_SHEAR 1e-3

typedef struct {
    size_t parent;
    Affine world;
    bool placed; // `world` is known
} NodeState;

typedef LIST(size_t) Indices;

typedef struct {
    Gltf *gltf;
    size_t node_count;
    NodeState *nodes;
    GltfNode *added;
    ShapeRange *meshes; // as their own weights pose them
    Indices skinned;    // nodes whose meshes wait until every joint has its id
    size_t primitives_read, primitive_count;
    bool has_shapes;
} Hierarchy;

// Also writes it to `fields`, if given.
static Affine read_transform(Part node, GString *fields) {
    double matrix[16];
    if (part_numbers(node, "matrix", matrix, 16)) {
        Affine local = affine_from_columns(matrix);
        affine_to_columns(&local, matrix);
        if (fields && !affine_equal(&local, &AFFINE_IDENTITY)) {
            json_put_numbers(fields, "matrix", matrix, 16);
        }
        return local;
    }
    double translation[3] = {0}, rotation[4] = {0, 0, 0, 1}, scale[3] = {1, 1, 1};
    if (part_numbers(node, "translation", translation, 3) && fields) {
        json_put_numbers(fields, "translation", translation, 3);
    }
    if (part_numbers(node, "rotation", rotation, 4) && fields) {
        json_put_numbers(fields, "rotation", rotation, 4);
    }
    if (part_numbers(node, "scale", scale, 3) && fields) {
        json_put_numbers(fields, "scale", scale, 3);
    }
    if (vec3_length(vec3_from(rotation)) == 0 && rotation[3] == 0) {
        part_record_fault(node, ERROR_INVALID, "rotation must not be all zeros");
    }
    return affine_compose(vec3_from(translation), rotation, vec3_from(scale));
}

static Part node_at(const Hierarchy *hierarchy, size_t index) {
    return part_at(&hierarchy->gltf->json, TABLE_NODES, index);
}

static bool find_parents(Hierarchy *hierarchy) {
    for (size_t i = 0; i < hierarchy->node_count; i++) {
        hierarchy->nodes[i].parent = NO_PARENT;
    }
    for (size_t i = 0; i < hierarchy->node_count; i++) {
        Part node = node_at(hierarchy, i);
        for (Part item = part_first(node, "children"); item.json; item = part_next(item)) {
            Part child = part_resolve(item, TABLE_NODES);
            if (!child.json) {
                return false;
            }
            if (hierarchy->nodes[child.index].parent != NO_PARENT) {
                return part_fail(child, "it has two parents, or is part of a cycle");
            }
            hierarchy->nodes[child.index].parent = i;
        }
    }
    return !hierarchy->gltf->json.failed;
}

// Places every node, because a skin's joints need not be in the scene that is shown.
static bool place_nodes(Hierarchy *hierarchy) {
    NodeState *nodes = hierarchy->nodes;
    Indices unplaced = {0};
    for (size_t i = 0; i < hierarchy->node_count && !hierarchy->gltf->json.failed; i++) {
        for (size_t at = i; at != NO_PARENT && !nodes[at].placed; at = nodes[at].parent) {
            if (unplaced.count == hierarchy->node_count) {
                list_free(&unplaced);
                return part_fail(node_at(hierarchy, at), "it is its own ancestor, in a cycle");
            }
            list_push(&unplaced, at);
        }
        while (unplaced.count > 0) {
            size_t at = list_pop(&unplaced), parent = nodes[at].parent;
            Affine local = read_transform(node_at(hierarchy, at), NULL);
            nodes[at].world =
                parent == NO_PARENT ? local : affine_multiply(&nodes[parent].world, &local);
            nodes[at].placed = true;
        }
    }
    list_free(&unplaced);
    return !hierarchy->gltf->json.failed;
}

// Tracks set a translation, a rotation and a scale, and would leave a matrix in force beside them.
static void put_for_tracks(Part node, GString *fields) {
    Affine local = read_transform(node, NULL);
    double rotation[4], scale[3];
    if (!part_has(node, "matrix") || !affine_decompose(&local, FLOAT_SHEAR, rotation, scale)) {
        read_transform(node, fields);
        return;
    }
    json_put_numbers(fields, "translation", local.origin.at, 3);
    json_put_numbers(fields, "rotation", rotation, 4);
    json_put_numbers(fields, "scale", scale, 3);
}

// Its parent must have one.
static size_t add_group(Hierarchy *hierarchy, Part node) {
    size_t parent = hierarchy->nodes[node.index].parent;
    GltfNode *added = &hierarchy->added[node.index];
    g_autoptr(GString) fields = g_string_new(NULL);
    if (added->moves) {
        put_for_tracks(node, fields);
    } else {
        read_transform(node, fields);
    }
    added->group = model_add(hierarchy->gltf->model, "group",
                             parent == NO_PARENT ? MODEL_TOP : hierarchy->added[parent].group,
                             part_string(node, "name", NULL), fields);
    return added->group;
}

static ShapeRange add_shapes(Hierarchy *hierarchy, Part node, size_t parent) {
    Gltf *gltf = hierarchy->gltf;
    Part mesh = part_follow(node, "mesh", TABLE_MESHES);
    Pose pose = gltf_pose_of(gltf, node, hierarchy->added);
    ShapeRange shapes = {.first = model_node_count(gltf->model) + 1};
    for (Part item = part_first(mesh, "primitives"); item.json; item = part_next(item)) {
        gltf_add_primitive(gltf, item, &pose, parent, part_string(mesh, "name", NULL));
        // A mesh is read once for each pose, so this can pass the count.
        double fraction = (double)++hierarchy->primitives_read / (double)hierarchy->primitive_count;
        model_report_progress(gltf->model, MIN(fraction, 1));
    }
    shapes.end = model_node_count(gltf->model) + 1;
    hierarchy->has_shapes |= shapes.end > shapes.first;
    gltf_pose_clear(&pose);
    return hierarchy->added[node.index].shapes = shapes;
}

static void add_mesh(Hierarchy *hierarchy, Part node, Part mesh) {
    const GltfNode *added = &hierarchy->added[node.index];
    size_t parent = gltf_add_instancing(hierarchy->gltf, node, added->group);
    ShapeRange *shared = &hierarchy->meshes[mesh.index];
    if (added->morphs || part_has(node, "weights")) {
        add_shapes(hierarchy, node, parent);
    } else if (!shared->first) {
        *shared = add_shapes(hierarchy, node, parent);
    } else {
        for (size_t shape = shared->first; shape < shared->end; shape++) {
            model_link(hierarchy->gltf->model, shape, parent);
        }
    }
}

// A joint that is outside the scene gets a bare group, and so does each node above it.
static void add_missing_joints(Hierarchy *hierarchy, Part skin) {
    Indices missing = {0};
    for (Part item = part_first(skin, "joints"); item.json; item = part_next(item)) {
        Part joint = part_resolve(item, TABLE_NODES);
        for (size_t at = joint.json ? joint.index : NO_PARENT;
             at != NO_PARENT && hierarchy->added[at].group == MODEL_TOP;
             at = hierarchy->nodes[at].parent) {
            list_push(&missing, at);
        }
        while (missing.count > 0) {
            add_group(hierarchy, node_at(hierarchy, list_pop(&missing)));
        }
    }
    list_free(&missing);
}

static void add_skinned_mesh(Hierarchy *hierarchy, Part node) {
    add_missing_joints(hierarchy, part_follow(node, "skin", TABLE_SKINS));
    // Only the joints place a skinned mesh, so its node must not be able to flatten it.
    bool is_flat = !affine_invert(&hierarchy->nodes[node.index].world, &(Affine){0});
    size_t group = is_flat ? MODEL_TOP : hierarchy->added[node.index].group;
    add_shapes(hierarchy, node, gltf_add_instancing(hierarchy->gltf, node, group));
}

static void add_node(Hierarchy *hierarchy, Part node) {
    Gltf *gltf = hierarchy->gltf;
    size_t group = add_group(hierarchy, node);
    Part mesh = part_follow(node, "mesh", TABLE_MESHES);
    Part camera = part_follow(node, "camera", TABLE_CAMERAS);
    Part light = part_follow(part_extension(node, "KHR_lights_punctual"), "light", TABLE_LIGHTS);
    if (mesh.json && part_has(node, "skin")) {
        list_push(&hierarchy->skinned, node.index);
    } else if (mesh.json) {
        add_mesh(hierarchy, node, mesh);
    }
    if (camera.json) {
        gltf_add_camera(gltf, camera, group);
    }
    if (light.json) {
        gltf_add_light(gltf, light, group);
    }
}

static void add_tree(Hierarchy *hierarchy, Part root) {
    LIST(Part) siblings = {0}; // at each depth, the next child to add
    add_node(hierarchy, root);
    list_push(&siblings, part_first(root, "children"));
    while (siblings.count > 0 && part_ok(root)) {
        Part item = list_pop(&siblings);
        if (item.json) {
            Part node = part_resolve(item, TABLE_NODES);
            add_node(hierarchy, node);
            list_push(&siblings, part_next(item));
            list_push(&siblings, part_first(node, "children"));
        }
    }
    list_free(&siblings);
}

static void add_roots(Hierarchy *hierarchy) {
    GltfJson *json = &hierarchy->gltf->json;
    Part root = part_root(json);
    Part scene = part_has(root, "scene") ? part_follow(root, "scene", TABLE_SCENES)
                                         : part_at(json, TABLE_SCENES, 0);
    if (json->tables[TABLE_SCENES].count > 1) {
        model_warn(hierarchy->gltf->model, "of the file's %zu scenes, only scenes[%zu] is imported",
                   json->tables[TABLE_SCENES].count, scene.index);
    }
    for (Part item = part_first(scene, "nodes"); item.json; item = part_next(item)) {
        Part node = part_resolve(item, TABLE_NODES);
        if (node.json && hierarchy->nodes[node.index].parent != NO_PARENT) {
            part_record_fault(node, ERROR_INVALID, "it is both a scene's root and a node's child");
        } else if (node.json && hierarchy->added[node.index].group == MODEL_TOP) {
            add_tree(hierarchy, node);
        }
    }
    // A file with no scene is a library of nodes, and showing them beats showing nothing.
    for (size_t i = 0; !scene.json && i < hierarchy->node_count; i++) {
        if (hierarchy->nodes[i].parent == NO_PARENT) {
            add_tree(hierarchy, node_at(hierarchy, i));
        }
    }
}

static size_t count_primitives(const GltfJson *json) {
    size_t count = 0;
    LIST_EACH (mesh, &json->tables[TABLE_MESHES]) {
        count += (size_t)cJSON_GetArraySize(cJSON_GetObjectItemCaseSensitive(*mesh, "primitives"));
    }
    return count;
}

void gltf_add_scene(Gltf *gltf) {
    size_t node_count = gltf->json.tables[TABLE_NODES].count;
    NodeState *nodes = g_new0(NodeState, node_count);
    ShapeRange *meshes = g_new0(ShapeRange, gltf->json.tables[TABLE_MESHES].count);
    GltfNode *added = g_new0(GltfNode, node_count);
    Hierarchy hierarchy = {gltf,  node_count, nodes,
                           added, meshes,     .primitive_count = count_primitives(&gltf->json)};
    if (find_parents(&hierarchy) && place_nodes(&hierarchy)) {
        gltf_mark_animated(gltf, added);
        add_roots(&hierarchy);
        LIST_EACH (index, &hierarchy.skinned) {
            add_skinned_mesh(&hierarchy, node_at(&hierarchy, *index));
        }
        gltf_add_animations(gltf, added);
    }
    if (!hierarchy.has_shapes) {
        model_warn(gltf->model, "the file's scene has no geometry");
    }
    list_free(&hierarchy.skinned);
    g_free(added);
    g_free(nodes);
    g_free(meshes);
}

// Turns the default scene's hierarchy into groups. Nothing recurses: it may be of any depth.

#include "base/json_writer.h"
#include "formats/reader/gltf.h"

#define NO_PARENT SIZE_MAX

typedef struct {
    size_t parent;
    Affine world;
    bool placed; // `world` is known
    size_t group;
} NodeState;

// The model's nodes for a mesh's primitives, which have consecutive numbers.
typedef struct {
    size_t first, end;
} ShapeRange;

typedef LIST(size_t) Indices;

typedef struct {
    Gltf *gltf;
    size_t node_count;
    NodeState *nodes;
    ShapeRange *meshes; // as their own weights pose them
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

static void find_joints(const Hierarchy *hierarchy, Part skin, const Affine *from_world,
                        Pose *pose) {
    Part accessor = part_follow(skin, "inverseBindMatrices", TABLE_ACCESSORS);
    Window window = gltf_accessor_window(accessor);
    g_autofree float *bindings = gltf_accessor_floats(hierarchy->gltf, accessor, 16, window);
    for (Part item = part_first(skin, "joints"); item.json; item = part_next(item)) {
        Part node = part_resolve(item, TABLE_NODES);
        if (bindings && pose->joints.count == window.count) {
            part_record_fault(skin, ERROR_INVALID, "it has more joints than inverseBindMatrices");
        }
        if (!part_ok(skin)) {
            return;
        }
        Affine joint = affine_multiply(from_world, &hierarchy->nodes[node.index].world);
        if (bindings) {
            double columns[16];
            for (size_t i = 0; i < 16; i++) {
                columns[i] = bindings[pose->joints.count * 16 + i];
            }
            Affine binding = affine_from_columns(columns);
            joint = affine_multiply(&joint, &binding);
        }
        list_push(&pose->joints, joint);
    }
}

static ShapeRange add_posed_mesh(Hierarchy *hierarchy, Part node, Part mesh) {
    Gltf *gltf = hierarchy->gltf;
    size_t group = hierarchy->nodes[node.index].group;
    Pose pose = {.first_weight = part_first(part_has(node, "weights") ? node : mesh, "weights")};
    Part skin = part_follow(node, "skin", TABLE_SKINS);
    if (skin.json) {
        // Only the joints place a skinned mesh, so its node's transform has to be undone.
        Affine from_world;
        if (!affine_invert(&hierarchy->nodes[node.index].world, &from_world)) {
            from_world = AFFINE_IDENTITY;
            group = MODEL_TOP;
        }
        find_joints(hierarchy, skin, &from_world, &pose);
        model_warn(gltf->model, "skins are baked in the default pose; joints no longer move them");
    }
    ShapeRange shapes = {.first = model_node_count(gltf->model) + 1};
    for (Part item = part_first(mesh, "primitives"); item.json; item = part_next(item)) {
        gltf_add_primitive(gltf, item, &pose, group, part_string(mesh, "name", NULL));
        if (part_has(item, "targets")) {
            model_warn(gltf->model, "morph targets are baked with their default weights");
        }
    }
    shapes.end = model_node_count(gltf->model) + 1;
    hierarchy->has_shapes |= shapes.end > shapes.first;
    list_free(&pose.joints);
    return shapes;
}

static void add_mesh(Hierarchy *hierarchy, Part node, Part mesh) {
    ShapeRange *shared = &hierarchy->meshes[mesh.index];
    if (part_has(node, "skin") || part_has(node, "weights")) {
        add_posed_mesh(hierarchy, node, mesh);
    } else if (!shared->first) {
        *shared = add_posed_mesh(hierarchy, node, mesh);
    } else {
        for (size_t shape = shared->first; shape < shared->end; shape++) {
            model_link(hierarchy->gltf->model, shape, hierarchy->nodes[node.index].group);
        }
    }
}

static void add_node(Hierarchy *hierarchy, Part node) {
    Gltf *gltf = hierarchy->gltf;
    NodeState *state = &hierarchy->nodes[node.index];
    size_t parent = state->parent == NO_PARENT ? MODEL_TOP : hierarchy->nodes[state->parent].group;
    g_autoptr(GString) fields = g_string_new(NULL);
    read_transform(node, fields);
    state->group = model_add(gltf->model, "group", parent, part_string(node, "name", NULL), fields);

    Part mesh = part_follow(node, "mesh", TABLE_MESHES);
    Part camera = part_follow(node, "camera", TABLE_CAMERAS);
    Part light = part_follow(part_extension(node, "KHR_lights_punctual"), "light", TABLE_LIGHTS);
    if (mesh.json) {
        add_mesh(hierarchy, node, mesh);
    }
    if (camera.json) {
        gltf_add_camera(gltf, camera, state->group);
    }
    if (light.json) {
        gltf_add_light(gltf, light, state->group);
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
        } else if (node.json && hierarchy->nodes[node.index].group == MODEL_TOP) {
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

void gltf_add_scene(Gltf *gltf) {
    size_t node_count = gltf->json.tables[TABLE_NODES].count;
    NodeState *nodes = g_new0(NodeState, node_count);
    ShapeRange *meshes = g_new0(ShapeRange, gltf->json.tables[TABLE_MESHES].count);
    Hierarchy hierarchy = {gltf, node_count, nodes, meshes};
    if (find_parents(&hierarchy) && place_nodes(&hierarchy)) {
        add_roots(&hierarchy);
    }
    if (!hierarchy.has_shapes) {
        model_warn(gltf->model, "the file's scene has no geometry");
    }
    g_free(nodes);
    g_free(meshes);
}

// Turns morph targets and skins into the fields that deform a shape.

#include "base/json_writer.h"
#include "base/limits.h"
#include "formats/reader/gltf_motion.h"

enum { JOINTS_PER_SET = 4 };

size_t gltf_target_count(Part mesh) {
    size_t most = 0;
    for (Part item = part_first(mesh, "primitives"); item.json; item = part_next(item)) {
        size_t count = 0;
        for (Part target = part_first(item, "targets"); target.json; target = part_next(target)) {
            count++;
        }
        most = MAX(most, count);
    }
    return most;
}

static void put_weights(Part owner, size_t count, GString *fields) {
    json_open_array(fields, "morph_weights");
    Part weight = part_first(owner, "weights");
    for (size_t i = 0; i < count; i++, weight = part_next(weight)) {
        json_put_number(fields, NULL, weight.json ? part_value(weight) : 0);
    }
    json_close_array(fields);
}

static void put_bindings(Gltf *gltf, Part skin, size_t joints, GString *fields) {
    Part accessor = part_follow(skin, "inverseBindMatrices", TABLE_ACCESSORS);
    Window window = gltf_accessor_window(accessor);
    if (accessor.json && window.count < joints) {
        part_record_fault(skin, ERROR_INVALID, "it has more joints than inverseBindMatrices");
    }
    window.count = joints;
    float *matrices = gltf_accessor_floats(gltf, accessor, 16, window);
    if (matrices) {
        // Inverting a matrix leaves rounding errors in its last row.
        for (size_t i = 3; i < joints * 16; i += 4) {
            matrices[i] = i % 16 == 15 ? 1 : 0;
        }
        shape_put_array(gltf->model, fields, "inverse_bind_matrices", "f32", matrices,
                        joints * 16 * sizeof(float));
    }
}

Pose gltf_pose_of(Gltf *gltf, Part node, const GltfNode *nodes) {
    Part mesh = part_follow(node, "mesh", TABLE_MESHES);
    Part skin = part_follow(node, "skin", TABLE_SKINS);
    Pose pose = {gltf_target_count(mesh), 0, g_string_new(NULL), g_string_new(NULL)};
    put_weights(part_has(node, "weights") ? node : mesh, pose.target_count, pose.morph_fields);
    json_open_array(pose.skin_fields, "joints");
    for (Part item = part_first(skin, "joints"); item.json; item = part_next(item)) {
        Part joint = part_resolve(item, TABLE_NODES);
        if (joint.json) {
            model_put_id(gltf->model, pose.skin_fields, NULL, nodes[joint.index].group);
            pose.joint_count++;
        }
    }
    json_close_array(pose.skin_fields);
    put_bindings(gltf, skin, pose.joint_count, pose.skin_fields);
    return pose;
}

void gltf_pose_clear(Pose *pose) {
    g_string_free(pose->morph_fields, true);
    g_string_free(pose->skin_fields, true);
}

// One primitive that is being read.
typedef struct {
    Gltf *gltf;
    Part primitive;
    const Pose *pose;
    Window window;
    const uint32_t *order; // the vertices that the node will have; NULL if it is all, in order
    size_t vertex_count;   // of the node
    GString *fields;
} Rigging;

// A vertex of the node, in the window.
static size_t source_vertex(const Rigging *rigging, size_t vertex) {
    return rigging->order ? rigging->order[vertex] : vertex;
}

// Zeros stand in for a target that lacks the attribute. NULL if all do.
static float *read_targets(const Rigging *rigging, const char *attribute) {
    size_t each = rigging->vertex_count * 3, index = 0;
    float *all = NULL;
    for (Part target = part_first(rigging->primitive, "targets"); target.json;
         target = part_next(target), index++) {
        g_autofree float *moves = gltf_accessor_floats(
            rigging->gltf, part_follow(target, attribute, TABLE_ACCESSORS), 3, rigging->window);
        all = all || !moves ? all : g_new0(float, (each * rigging->pose->target_count));
        for (size_t i = 0; moves && i < each; i++) {
            float move = moves[source_vertex(rigging, i / 3) * 3 + i % 3];
            all[index * each + i] = fabsf(move) < LIMIT_MAGNITUDE ? move : 0;
        }
        if (part_has(target, "COLOR_0") || part_has(target, "TEXCOORD_0") ||
            part_has(target, "TEXCOORD_1")) {
            model_warn(rigging->gltf->model, "morphs of colours and UVs are left out");
        }
    }
    return all;
}

// Every primitive of a mesh takes the same weights, so each gets all the targets.
static void put_morphs(const Rigging *rigging, bool has_normals) {
    Model *model = rigging->gltf->model;
    size_t size = rigging->pose->target_count * rigging->vertex_count * 3 * sizeof(float);
    float *positions = read_targets(rigging, "POSITION");
    float *normals = has_normals ? read_targets(rigging, "NORMAL") : NULL;
    if (positions || !normals) {
        shape_put_array(model, rigging->fields, "morph_positions", "f32",
                        positions ? positions : g_malloc0(size), size);
    }
    if (normals) {
        shape_put_array(model, rigging->fields, "morph_normals", "f32", normals, size);
    }
    fields_append(rigging->fields, rigging->pose->morph_fields);
}

static Part set_accessor(const Rigging *rigging, const char *attribute, size_t set) {
    g_autofree char *key = g_strdup_printf("%s_%zu", attribute, set);
    return part_follow(part_object(rigging->primitive, "attributes"), key, TABLE_ACCESSORS);
}

typedef struct {
    size_t sets;
    uint32_t *joints;
    float *weights;
} Influences;

// Exporters leave anything in the joints that have no weight.
static void read_set(const Rigging *rigging, size_t set, Influences *all) {
    Part accessor = set_accessor(rigging, "JOINTS", set);
    g_autofree uint32_t *joints =
        gltf_accessor_integers(rigging->gltf, accessor, JOINTS_PER_SET, rigging->window);
    g_autofree float *weights = gltf_accessor_floats(
        rigging->gltf, set_accessor(rigging, "WEIGHTS", set), JOINTS_PER_SET, rigging->window);
    for (size_t i = 0; joints && weights && i < rigging->vertex_count * JOINTS_PER_SET; i++) {
        size_t vertex = i / JOINTS_PER_SET, place = i % JOINTS_PER_SET;
        size_t from = source_vertex(rigging, vertex) * JOINTS_PER_SET + place;
        size_t to = (vertex * all->sets + set) * JOINTS_PER_SET + place;
        if (!(weights[from] > 0 && weights[from] < LIMIT_MAGNITUDE)) {
            continue;
        }
        if (joints[from] >= rigging->pose->joint_count) {
            part_record_fault(accessor, ERROR_INVALID, "joint %u is out of range for a skin of %zu",
                              joints[from], rigging->pose->joint_count);
            return;
        }
        all->joints[to] = joints[from];
        all->weights[to] = weights[from];
    }
}

static void put_skin(const Rigging *rigging) {
    Influences all = {0};
    while (set_accessor(rigging, "JOINTS", all.sets).json &&
           set_accessor(rigging, "WEIGHTS", all.sets).json) {
        all.sets++;
    }
    Model *model = rigging->gltf->model;
    if (all.sets == 0) {
        model_warn(model, "a skin does not move primitives that have no JOINTS_0 and WEIGHTS_0");
        return;
    }
    size_t count = rigging->vertex_count * all.sets * JOINTS_PER_SET;
    all.joints = g_new0(uint32_t, count);
    all.weights = g_new0(float, count);
    for (size_t set = 0; set < all.sets; set++) {
        read_set(rigging, set, &all);
    }
    shape_put_array(model, rigging->fields, "joint_indices", "u32", all.joints,
                    count * sizeof(uint32_t));
    shape_put_array(model, rigging->fields, "joint_weights", "f32", all.weights,
                    count * sizeof(float));
    fields_append(rigging->fields, rigging->pose->skin_fields);
}

void gltf_put_pose(Gltf *gltf, Part primitive, const Pose *pose, Window window, const Shape *shape,
                   GString *fields) {
    // A `points` node has no indices, so it gets a vertex for each.
    const uint32_t *order = shape->kind == SHAPE_POINTS ? shape->indices : NULL;
    Rigging rigging = {
        gltf, primitive, pose, window, order, order ? shape->index_count : window.count, fields};
    if (pose->target_count > 0) {
        put_morphs(&rigging, shape->attributes[ATTRIBUTE_NORMALS] != NULL);
    }
    if (pose->joint_count > 0) {
        put_skin(&rigging);
    }
}

// Turns assimp's nodes into groups, with the shapes, cameras and lights that they hold.

#include <string.h>

#include "base/json_writer.h"
#include "base/limits.h"
#include "formats/reader/assimp/conversion.h"
#include "formats/reader/placing.h"
#include "formats/reader/text.h"

typedef struct {
    const Conversion *conversion;
    GPtrArray *order;       // owns each Placement
    GHashTable *placements; // from a name to a GPtrArray of Placement
    GHashTable *animated;   // a set of names
    NodeRange *meshes;
    Box *mesh_bounds, bounds;
} Hierarchy;

static char *shown_name(const Conversion *conversion, const char *raw) {
    const char *name = conversion->names ? g_hash_table_lookup(conversion->names, raw) : NULL;
    return text_name(name ? name : raw);
}

static const NodeExtra *extra_of(const Conversion *conversion, const struct aiNode *node) {
    return conversion->extras ? g_hash_table_lookup(conversion->extras, node) : NULL;
}

static const Placement *place(Hierarchy *hierarchy, Placement placement) {
    const char *name = placement.node->mName.data;
    GPtrArray *namesakes = g_hash_table_lookup(hierarchy->placements, name);
    if (!namesakes) {
        namesakes = g_ptr_array_new();
        g_hash_table_insert(hierarchy->placements, (void *)name, namesakes);
    }
    Placement *kept = g_memdup2(&placement, sizeof placement);
    g_ptr_array_add(hierarchy->order, kept);
    g_ptr_array_add(namesakes, kept);
    return kept;
}

static bool is_in_range(const Affine *matrix) {
    Vec3 reach = vec3_abs(matrix->origin);
    for (int axis = 0; axis < 3; axis++) {
        reach = vec3_add(reach, vec3_abs(matrix->axes[axis]));
    }
    return affine_is_finite(matrix) && vec3_largest(reach) < LIMIT_MAGNITUDE;
}

static const Placement *add_group(Hierarchy *hierarchy, const struct aiNode *node,
                                  const Placement *parent) {
    Model *model = hierarchy->conversion->model;
    const NodeExtra *extra = extra_of(hierarchy->conversion, node);
    g_autofree char *name = shown_name(hierarchy->conversion, node->mName.data);
    Affine local = extra ? extra->local : affine_from_assimp(&node->mTransformation);
    g_autoptr(GString) fields = g_string_new(NULL);
    if (!is_in_range(&local)) {
        model_warn(model, "the transform of '%s' is left out: it is not made of numbers under %g",
                   name, LIMIT_MAGNITUDE);
        local = AFFINE_IDENTITY;
    } else if (g_hash_table_contains(hierarchy->animated, node->mName.data)) {
        struct aiMatrix4x4 matrix = affine_to_assimp(&local);
        conversion_put_pose(fields, &matrix);
    } else {
        fields_put_affine(fields, &local);
    }
    if (extra && extra->is_hidden) {
        json_put_bool(fields, "visible", false);
    }
    return place(hierarchy, (Placement){node, affine_multiply(&parent->world, &local),
                                        model_add(model, "group", parent->group, name, fields)});
}

static const Placement *add_root(Hierarchy *hierarchy) {
    const Conversion *conversion = hierarchy->conversion;
    g_autoptr(GString) fields = g_string_new(NULL);
    if (conversion->upright) {
        fields_put_affine(fields, conversion->upright);
    }
    fields_put_unit(fields, conversion->meters_per_unit);
    g_autofree char *file_name = g_path_get_basename(conversion->source->main->path);
    size_t group = model_add(conversion->model, "group", MODEL_TOP, file_name, fields);
    // It has no name to be found by: assimp's for it may be a real node's too.
    Placement *root = g_new(Placement, 1);
    *root = (Placement){conversion->scene->mRootNode, AFFINE_IDENTITY, group};
    g_ptr_array_add(hierarchy->order, root);
    return root;
}

// assimp has recursed as deep already.
static void add_groups(Hierarchy *hierarchy, const Placement *parent) {
    for (size_t i = 0; i < parent->node->mNumChildren; i++) {
        add_groups(hierarchy, add_group(hierarchy, parent->node->mChildren[i], parent));
    }
}

// Modellers leave layers of colour that were never painted, and the surface is not meant to be
// black.
static void check_colors(const struct aiMesh *mesh, Shape *shape, Model *model) {
    bool is_black = true, has_alpha = false;
    for (size_t i = 0; mesh->mColors[0] && i < mesh->mNumVertices; i++) {
        struct aiColor4D color = mesh->mColors[0][i];
        is_black &= color.r == 0 && color.g == 0 && color.b == 0;
        has_alpha |= color.a != mesh->mColors[0][0].a || (color.a > 0 && color.a < 1);
    }
    if (mesh->mColors[0] && is_black) {
        model_warn(model, "vertex colours are left out where all of a mesh's are black");
        g_clear_pointer(&shape->attributes[ATTRIBUTE_COLORS], g_free);
    } else if (has_alpha) {
        model_warn(model, "the alpha of vertex colours is left out");
    }
    if (mesh->mColors[1]) {
        model_warn(model, "of several sets of vertex colours, only the first is kept");
    }
}

static void add_shape(Hierarchy *hierarchy, const Placement *at, unsigned index, ShapeKind kind,
                      bool is_backed) {
    const Conversion *conversion = hierarchy->conversion;
    struct aiMesh mesh = *conversion->scene->mMeshes[index];
    g_autoptr(GString) fields = g_string_new(NULL);
    mesh.mTextureCoords[0] =
        mesh.mTextureCoords[conversion_put_material(conversion, &mesh, kind, fields)];
    g_auto(Shape) shape = {0};
    if (!assimp_get_shape(&mesh, kind, &shape)) {
        return;
    }
    if (mesh.mNumBones > 0) {
        conversion_pose_skin(&mesh, hierarchy->placements, at, &shape);
    }
    if (is_backed && kind == SHAPE_MESH) {
        json_put_string(fields, "cull", "back");
    }
    check_colors(&mesh, &shape, conversion->model);
    shape_weld(&shape);
    for (size_t i = 0; i < shape.vertex_count; i++) {
        box_add_point(&hierarchy->mesh_bounds[index],
                      vec3_from_floats(shape.attributes[ATTRIBUTE_POSITIONS] + 3 * i));
    }
    g_autofree char *name = shown_name(conversion, mesh.mName.data);
    shape_add(&shape, conversion->model, at->group, name, fields);
}

static void add_mesh(Hierarchy *hierarchy, const Placement *at, unsigned index, bool is_backed) {
    Model *model = hierarchy->conversion->model;
    const struct aiMesh *mesh = hierarchy->conversion->scene->mMeshes[index];
    bool has_kind[SHAPE_MESH + 1] = {false};
    for (size_t i = 0; i < mesh->mNumFaces; i++) {
        has_kind[MIN(mesh->mFaces[i].mNumIndices, SHAPE_MESH)] = true;
    }
    hierarchy->mesh_bounds[index] = BOX_EMPTY;
    hierarchy->meshes[index].first = model_node_count(model) + 1;
    for (ShapeKind kind = SHAPE_MESH; kind >= SHAPE_POINTS; kind--) {
        if (has_kind[kind]) {
            add_shape(hierarchy, at, index, kind, is_backed);
        }
    }
    hierarchy->meshes[index].end = model_node_count(model) + 1;
    if (mesh->mNumBones > 0) {
        model_warn(model, SKIN_WARNING);
    }
    if (mesh->mNumAnimMeshes > 0) {
        model_warn(model, "morph targets are left out; their meshes keep their base shape");
    }
}

// A group of their own, if a node's meshes have a transform of their own.
static Placement place_meshes(const Conversion *conversion, Placement at) {
    const NodeExtra *extra = extra_of(conversion, at.node);
    if (extra && at.node->mNumMeshes > 0 && is_in_range(&extra->geometry) &&
        !affine_equal(&extra->geometry, &AFFINE_IDENTITY)) {
        g_autoptr(GString) fields = g_string_new(NULL);
        fields_put_affine(fields, &extra->geometry);
        at.group = model_add(conversion->model, "group", at.group, NULL, fields);
        at.world = affine_multiply(&at.world, &extra->geometry);
    }
    return at;
}

static void add_meshes(Hierarchy *hierarchy, const Placement *at) {
    const Conversion *conversion = hierarchy->conversion;
    g_autofree bool *is_backed = NULL;
    for (size_t i = 0; i < at->node->mNumMeshes; i++) {
        unsigned index = at->node->mMeshes[i];
        NodeRange shared = hierarchy->meshes[index];
        if (shared.first && conversion->scene->mMeshes[index]->mNumBones == 0) {
            model_link_range(conversion->model, shared, at->group);
        } else {
            if (!is_backed) {
                is_backed = g_new0(bool, at->node->mNumMeshes);
                conversion_find_backed(conversion->scene, at->node, is_backed);
            }
            add_mesh(hierarchy, at, index, is_backed[i]);
        }
        Box bounds = box_transform(&hierarchy->mesh_bounds[index], &at->world);
        box_add_box(&hierarchy->bounds, &bounds);
    }
}

// A node that is instanced has a camera or a light for each time, so they are dealt out in turn.
static const Placement *next_owner(const Hierarchy *hierarchy, GHashTable *turns,
                                   const char *name) {
    const GPtrArray *namesakes = g_hash_table_lookup(hierarchy->placements, name);
    size_t turn = GPOINTER_TO_SIZE(g_hash_table_lookup(turns, name));
    g_hash_table_insert(turns, (void *)name, GSIZE_TO_POINTER(turn + 1));
    return namesakes ? namesakes->pdata[turn % namesakes->len] : hierarchy->order->pdata[0];
}

static void add_cameras_and_lights(const Hierarchy *hierarchy) {
    const Conversion *conversion = hierarchy->conversion;
    g_autoptr(GHashTable) turns = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < conversion->scene->mNumCameras; i++) {
        const struct aiCamera *camera = conversion->scene->mCameras[i];
        g_autofree char *name = shown_name(conversion, camera->mName.data);
        conversion_add_camera(conversion->model, camera, name,
                              next_owner(hierarchy, turns, camera->mName.data)->group);
    }
    Vec3 subject = box_center(&hierarchy->bounds);
    for (size_t i = 0; i < conversion->scene->mNumLights; i++) {
        const struct aiLight *light = conversion->scene->mLights[i];
        g_autofree char *name = shown_name(conversion, light->mName.data);
        conversion_add_light(conversion, light, name,
                             next_owner(hierarchy, turns, light->mName.data),
                             vec3_is_finite(subject) ? subject : VEC3(0, 0, 0));
    }
}

static GHashTable *animated_names(AssimpScene *scene) {
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t a = 0; a < scene->mNumAnimations; a++) {
        for (size_t c = 0; c < scene->mAnimations[a]->mNumChannels; c++) {
            g_hash_table_add(names, scene->mAnimations[a]->mChannels[c]->mNodeName.data);
        }
    }
    return names;
}

void conversion_run(const Conversion *conversion) {
    AssimpScene *scene = conversion->scene;
    g_autoptr(GPtrArray) order = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) placements =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) animated = animated_names(scene);
    g_autofree NodeRange *meshes = g_new0(NodeRange, scene->mNumMeshes);
    g_autofree Box *mesh_bounds = g_new0(Box, scene->mNumMeshes);
    Hierarchy hierarchy = {conversion, order, placements, animated, meshes, mesh_bounds, BOX_EMPTY};

    add_groups(&hierarchy, add_root(&hierarchy));
    for (size_t i = 0; i < order->len; i++) {
        Placement at = place_meshes(conversion, *(Placement *)order->pdata[i]);
        add_meshes(&hierarchy, &at);
    }
    if (box_is_empty(&hierarchy.bounds)) {
        model_warn(conversion->model, "the file's scene has no geometry");
    }
    assimp_check_precision(scene, conversion->model);
    add_cameras_and_lights(&hierarchy);
    conversion_add_animations(conversion, placements, ((Placement *)order->pdata[0])->group);
}

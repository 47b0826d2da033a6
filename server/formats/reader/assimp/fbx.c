// Autodesk FBX, binary or text, from version 7.1 (2011) on.

#include "formats/reader/assimp/fbx.h"

#include "formats/reader/readers.h"
#include "formats/reader/text.h"

enum { DEEPEST_NESTING = 1024 }; // assimp recurses

typedef struct {
    Model *model;
    LIST(FbxObject) objects; // the root first
    AssimpScene *scene;
    GHashTable *names, *extras; // as in a Conversion
    FbxVariants *variants;
} Fbx;

// A binary file has "name\0\1Class", and a text file "Class::name".
char *fbx_name(const FbxObject *object) {
    FbxText text = fbx_value(object->record, 1).text;
    g_autofree char *whole = g_strndup(text.size ? text.start : "", text.size);
    const char *colons = strlen(whole) == text.size ? strstr(whole, "::") : NULL;
    return g_strdup(colons ? colons + 2 : whole);
}

static bool has_class(const FbxObject *object, const char *name) {
    return fbx_text_is(fbx_value(object->record, 2).text, name);
}

static void join_objects(Fbx *fbx, const FbxRecord *root) {
    const FbxRecord *objects = fbx_child(root, "Objects"), *links = fbx_child(root, "Connections");
    list_push(&fbx->objects, (FbxObject){0});
    for (size_t i = 0; objects && i < objects->children.count; i++) {
        const FbxRecord *record = &objects->children.items[i];
        list_push(&fbx->objects, (FbxObject){fbx_value(record, 0).integer, record});
    }
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_int64_hash, g_int64_equal);
    LIST_EACH (object, &fbx->objects) {
        if (object->id != 0 || !object->record) {
            g_hash_table_insert(by_id, &object->id, object);
        }
    }
    for (size_t i = 0; links && i < links->children.count; i++) {
        const FbxRecord *link = &links->children.items[i];
        FbxObject *source = g_hash_table_lookup(by_id, &(int64_t){fbx_value(link, 1).integer});
        FbxObject *owner = g_hash_table_lookup(by_id, &(int64_t){fbx_value(link, 2).integer});
        if (source && owner) {
            list_push(&owner->sources, (FbxLink){source, fbx_value(link, 3).text});
            list_push(&source->owners, (FbxLink){owner, fbx_value(link, 3).text});
        }
    }
}

FbxObject *fbx_source(const FbxObject *object, const char *type, size_t index) {
    LIST_EACH (link, &object->sources) {
        if (link->property.size == 0 && fbx_is(link->object, type) && index-- == 0) {
            return link->object;
        }
    }
    return NULL;
}

static bool is_child(const FbxLink *link) {
    return link->property.size == 0 && fbx_is(link->object, "Model");
}

static bool check_hierarchy(const FbxObject *parent, GHashTable *seen, int depth, Error *error) {
    if (depth > DEEPEST_NESTING) {
        return fail(error, ERROR_LIMIT, "nodes are nested more than %d deep", DEEPEST_NESTING);
    }
    LIST_EACH (link, &parent->sources) {
        if (is_child(link) && !g_hash_table_add(seen, link->object)) {
            g_autofree char *name = fbx_name(link->object);
            return fail(error, ERROR_INVALID,
                        "the node '%s' has two parents, or is part of a cycle", name);
        }
        if (is_child(link) && !check_hierarchy(link->object, seen, depth + 1, error)) {
            return false;
        }
    }
    return true;
}

// assimp takes FieldOfView to be horizontal, whatever the aperture's mode says. Its later versions
// also halve it.
static void mend_camera(const Fbx *fbx, const FbxRecord *lens, struct aiCamera *camera) {
    enum { BOTH, HORIZONTAL, VERTICAL, FOCAL_LENGTH };
    const double millimeters_per_inch = 25.4;
    double mode = fbx_property(lens, "ApertureMode", 0, VERTICAL);
    double film = fbx_property(lens, "FilmWidth", 0, 0.816) * millimeters_per_inch;
    double focal_length = fbx_property(lens, "FocalLength", 0, 0);
    double fov = fbx_property(lens, "FieldOfView", 0, 0);
    if (mode == BOTH) {
        camera->mHorizontalFOV = (float)radians(fbx_property(lens, "FieldOfViewY", 0, 40));
    } else if (mode == FOCAL_LENGTH && focal_length > 0) {
        camera->mHorizontalFOV = (float)(2 * atan(film / 2 / focal_length));
    } else if (fov > 0) {
        camera->mHorizontalFOV = (float)radians(fov);
    }
    camera->mAspect = mode == BOTH || mode == VERTICAL ? 1 : camera->mAspect;
    if (fbx_property(lens, "CameraProjectionType", 0, 0) != 0) {
        model_warn(fbx->model, "orthographic cameras become perspective ones");
    }
}

static void mend_node(Fbx *fbx, FbxObject *object, const FbxObject *parent, bool is_coarse) {
    const FbxObject *attribute = fbx_source(object, "NodeAttribute", 0);
    for (size_t i = 0; attribute && i < fbx->scene->mNumCameras; i++) {
        if (strcmp(fbx->scene->mCameras[i]->mName.data, object->node->mName.data) == 0) {
            mend_camera(fbx, attribute->record, fbx->scene->mCameras[i]);
        }
    }
    g_hash_table_insert(fbx->names, object->node->mName.data, fbx_name(object));
    fbx_read_rig(object, parent);
    NodeExtra extra = {fbx_transform(&object->rig, &object->pose), fbx_geometric_transform(object),
                       is_coarse || fbx_property(object->record, "Visibility", 0, 1) == 0};
    g_hash_table_insert(fbx->extras, object->node, g_memdup2(&extra, sizeof extra));
    fbx_variants_choose(fbx->variants, object);
}

// assimp has a node for each Model, in the order of their links.
static bool mend_children(Fbx *fbx, const FbxObject *parent, Error *error) {
    size_t count = 0, place = 0;
    LIST_EACH (link, &parent->sources) {
        count += is_child(link);
    }
    if (count != parent->node->mNumChildren) {
        return fail(error, ERROR_INVALID,
                    "the file is damaged: %u of the %zu nodes under '%s' can be read",
                    parent->node->mNumChildren, count, parent->node->mName.data);
    }
    bool has_levels = has_class(parent, "LodGroup") && count > 1;
    if (has_levels) {
        model_warn(fbx->model, "of each group's levels of detail, all but the first are hidden");
    }
    LIST_EACH (link, &parent->sources) {
        if (is_child(link)) {
            link->object->node = parent->node->mChildren[place++];
            mend_node(fbx, link->object, parent, has_levels && place > 1);
            if (!mend_children(fbx, link->object, error)) {
                return false;
            }
        }
    }
    return true;
}

static void warn_of_objects(const Fbx *fbx) {
    LIST_EACH (object, &fbx->objects) {
        FbxText kind = fbx_value(object->record, 2).text;
        if (fbx_is(object, "Geometry") && kind.size > 0 && !has_class(object, "Mesh") &&
            !has_class(object, "Shape") && !has_class(object, "Line")) {
            model_warn(fbx->model, "%.*s objects are left out; export them as polygons",
                       (int)MIN(kind.size, 64), kind.start);
        } else if (fbx_is(object, "Deformer") && has_class(object, "Skin")) {
            model_warn(fbx->model, SKIN_WARNING);
        } else if (fbx_is(object, "Constraint")) {
            model_warn(fbx->model, "constraints are left out; bake them into the animation");
        }
    }
}

// The file's axis that a setting names.
static Vec3 axis_of(const FbxRecord *settings, const char *key, const char *sign_key,
                    int fallback) {
    double index = fbx_property(settings, key, 0, fallback);
    Vec3 axis = {0};
    axis.at[index >= 0 && index <= 2 ? (int)index : fallback] =
        fbx_property(settings, sign_key, 0, 1) < 0 ? -1 : 1;
    return axis;
}

// Y and Z are left for the server to turn. Any other up axis is turned to Y here.
static Affine find_upright(const FbxRecord *settings, Model *model) {
    Vec3 up = axis_of(settings, "UpAxis", "UpAxisSign", 1);
    model_set_up(model, up.z > 0 ? "z" : "y");
    Affine upright = AFFINE_IDENTITY;
    if (up.y <= 0 && up.z <= 0) {
        Vec3 front = axis_of(settings, "FrontAxis", "FrontAxisSign", 2);
        Affine frame = conversion_aim(VEC3(0, 0, 0), vec3_scale(front, -1), up);
        affine_invert(&frame, &upright);
    }
    return upright;
}

// A light has its full intensity where its decay starts, and assimp gives it half.
static void mend_lights(AssimpScene *scene) {
    for (size_t i = 0; i < scene->mNumLights; i++) {
        scene->mLights[i]->mAttenuationLinear /= 2;
        scene->mLights[i]->mAttenuationQuadratic /= 2;
    }
}

static void convert(const Fbx *fbx, const Source *source, const FbxRecord *settings) {
    warn_of_objects(fbx);
    mend_lights(fbx->scene);
    g_autoptr(GPtrArray) animations = g_ptr_array_new_with_free_func(fbx_animation_free);
    LIST_EACH (object, &fbx->objects) {
        if (fbx_is(object, "AnimationStack")) {
            g_ptr_array_add(animations, fbx_animation_new(object, fbx->model));
        }
    }
    struct aiScene mended = fbx_variants_scene(fbx->variants);
    mended.mAnimations = (struct aiAnimation **)animations->pdata;
    mended.mNumAnimations = animations->len;
    Affine upright = find_upright(settings, fbx->model);
    double centimeters = fbx_property(settings, "UnitScaleFactor", 0, 1);
    conversion_run(&(Conversion){source, fbx->model, &mended, .upright = &upright,
                                 .meters_per_unit = centimeters / 100, .names = fbx->names,
                                 .extras = fbx->extras, .has_linear_keys = true});
}

static bool read_scene(Fbx *fbx, const Source *source, GBytes *file, const FbxRecord *root,
                       Error *error) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    if (!check_hierarchy(fbx->objects.items, seen, 0, error)) {
        return false;
    }
    g_autoptr(AssimpScene) scene = fbx->scene =
        assimp_read_and_warn(file, "fbx", fbx->model, error);
    if (!scene) {
        return false;
    }
    g_autoptr(GHashTable) names = fbx->names =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_autoptr(GHashTable) extras = fbx->extras = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(FbxVariants) variants = fbx->variants = fbx_variants_new(scene, fbx->model);
    fbx->objects.items[0].node = scene->mRootNode;
    if (!mend_children(fbx, fbx->objects.items, error)) {
        return false;
    }
    convert(fbx, source, fbx_child(root, "GlobalSettings"));
    return true;
}

bool fbx_read(const Source *source, Model *model, Error *error) {
    g_autoptr(GBytes) file = text_decode(source->main->bytes);
    g_auto(FbxRecord) root = {0};
    if (!fbx_records_read(file, &root, error)) {
        return false;
    }
    Fbx fbx = {model};
    join_objects(&fbx, &root);
    bool ok = read_scene(&fbx, source, file, &root, error);
    LIST_EACH (object, &fbx.objects) {
        list_free(&object->sources);
        list_free(&object->owners);
    }
    list_free(&fbx.objects);
    return ok;
}

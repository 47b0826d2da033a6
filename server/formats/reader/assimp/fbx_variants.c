#include "formats/reader/assimp/fbx.h"

#define NO_INDEX UINT32_MAX

struct FbxVariants {
    AssimpScene *scene;
    Model *model;
    GPtrArray *meshes, *materials; // assimp's, and then those made here
    GPtrArray *made;               // owns those
    GHashTable *first_users;       // from a mesh to the Model that gave it its material
    GHashTable *copies;            // from the indices of a mesh and a material to a copy's
};

FbxVariants *fbx_variants_new(AssimpScene *scene, Model *model) {
    FbxVariants *variants = g_new(FbxVariants, 1);
    *variants = (FbxVariants){scene,
                              model,
                              g_ptr_array_new(),
                              g_ptr_array_new(),
                              g_ptr_array_new_with_free_func(g_free),
                              g_hash_table_new(NULL, NULL),
                              g_hash_table_new(NULL, NULL)};
    for (size_t i = 0; i < scene->mNumMeshes; i++) {
        g_ptr_array_add(variants->meshes, scene->mMeshes[i]);
    }
    for (size_t i = 0; i < scene->mNumMaterials; i++) {
        g_ptr_array_add(variants->materials, scene->mMaterials[i]);
    }
    return variants;
}

void fbx_variants_free(FbxVariants *variants) {
    g_ptr_array_unref(variants->meshes);
    g_ptr_array_unref(variants->materials);
    g_ptr_array_unref(variants->made);
    g_hash_table_unref(variants->first_users);
    g_hash_table_unref(variants->copies);
    g_free(variants);
}

struct aiScene fbx_variants_scene(const FbxVariants *variants) {
    struct aiScene scene = *variants->scene;
    scene.mMeshes = (struct aiMesh **)variants->meshes->pdata;
    scene.mNumMeshes = variants->meshes->len;
    scene.mMaterials = (struct aiMaterial **)variants->materials->pdata;
    scene.mNumMaterials = variants->materials->len;
    return scene;
}

static void *keep(FbxVariants *variants, const void *data, size_t size) {
    void *copy = g_memdup2(data, size);
    g_ptr_array_add(variants->made, copy);
    return copy;
}

enum { MOST_PROPERTIES = 8 };

typedef struct {
    FbxVariants *variants;
    const FbxRecord *record;
    struct aiMaterialProperty *properties[MOST_PROPERTIES];
    unsigned count;
} Draft;

static void put(Draft *draft, const char *key, unsigned semantic, unsigned index,
                enum aiPropertyTypeInfo type, const void *data, size_t size) {
    struct aiMaterialProperty property = {.mSemantic = semantic,
                                          .mIndex = index,
                                          .mDataLength = (unsigned)size,
                                          .mType = type,
                                          .mData = keep(draft->variants, data, size)};
    conversion_set_name(&property.mKey, key);
    draft->properties[draft->count++] = keep(draft->variants, &property, sizeof property);
}

static void put_text(Draft *draft, const char *key, unsigned semantic, unsigned index,
                     const char *text) {
    struct aiString string;
    conversion_set_name(&string, text);
    put(draft, key, semantic, index, aiPTI_String, &string,
        sizeof string.length + string.length + 1);
}

static void put_number(Draft *draft, const char *key, unsigned semantic, unsigned index,
                       double number) {
    put(draft, key, semantic, index, aiPTI_Float, &(float){(float)number}, sizeof(float));
}

// Of properties such as "DiffuseColor" and "DiffuseFactor".
static void put_color(Draft *draft, const char *key, unsigned semantic, unsigned index,
                      const char *role, double fallback) {
    g_autofree char *color = g_strconcat(role, "Color", NULL),
                    *factor = g_strconcat(role, "Factor", NULL);
    float rgb[3];
    for (size_t i = 0; i < 3; i++) {
        rgb[i] = (float)(fbx_property(draft->record, color, i, fallback) *
                         fbx_property(draft->record, factor, 0, 1));
    }
    put(draft, key, semantic, index, aiPTI_Float, rgb, sizeof rgb);
}

// assimp converts only the materials that it has given to a mesh.
static struct aiMaterial *make_material(FbxVariants *variants, const FbxObject *object) {
    Draft draft = {variants, object->record};
    g_autofree char *name = fbx_name(object);
    put_text(&draft, AI_MATKEY_NAME, name);
    put_color(&draft, AI_MATKEY_COLOR_DIFFUSE, "Diffuse", 0.8);
    put_color(&draft, AI_MATKEY_COLOR_SPECULAR, "Specular", 0);
    put_color(&draft, AI_MATKEY_COLOR_EMISSIVE, "Emissive", 0);
    put_number(&draft, AI_MATKEY_SHININESS, fbx_property(draft.record, "ShininessExponent", 0, 20));
    put_number(&draft, AI_MATKEY_OPACITY, fbx_property(draft.record, "Opacity", 0, 1));
    bool has_texture = false;
    LIST_EACH (link, &object->sources) {
        FbxText path = fbx_value(fbx_child(link->object->record, "RelativeFilename"), 0).text;
        if (!has_texture && path.size > 0 && fbx_text_is(link->property, "DiffuseColor")) {
            g_autofree char *text = g_strndup(path.start, path.size);
            put_text(&draft, AI_MATKEY_TEXTURE_DIFFUSE(0), text);
            has_texture = true;
        }
    }
    if (object->sources.count > 0) {
        model_warn(variants->model,
                   "the material '%s', which only later uses of a mesh have, keeps "
                   "no textures but its colour's, with no scale or offset",
                   name);
    }
    struct aiMaterial material = {keep(variants, draft.properties, sizeof draft.properties),
                                  draft.count, draft.count};
    return keep(variants, &material, sizeof material);
}

static bool is_named_as(const struct aiMaterial *material, const FbxObject *object) {
    struct aiString found = {0};
    aiGetMaterialString(material, AI_MATKEY_NAME, &found);
    g_autofree char *name = fbx_name(object);
    return strcmp(found.data, name) == 0;
}

// The index of the material that `user` has in the place where `first` has the mesh's.
static unsigned material_for(FbxVariants *variants, const struct aiMesh *mesh,
                             const FbxObject *first, const FbxObject *user) {
    GPtrArray *materials = variants->materials;
    size_t slot = 0;
    const FbxObject *given = NULL;
    while ((given = fbx_source(first, "Material", slot)) &&
           !is_named_as(materials->pdata[mesh->mMaterialIndex], given)) {
        slot++;
    }
    const FbxObject *wanted = fbx_source(user, "Material", given ? slot : 0);
    if (wanted == given || !wanted) {
        return wanted == given ? mesh->mMaterialIndex : NO_INDEX;
    }
    for (unsigned i = 0; i < materials->len; i++) {
        if (is_named_as(materials->pdata[i], wanted)) {
            return i;
        }
    }
    g_ptr_array_add(materials, make_material(variants, wanted));
    return materials->len - 1;
}

static unsigned copy_with(FbxVariants *variants, unsigned mesh, unsigned material) {
    void *key = GSIZE_TO_POINTER((size_t)mesh << 32 | material);
    if (!g_hash_table_contains(variants->copies, key)) {
        struct aiMesh *copy = keep(variants, variants->meshes->pdata[mesh], sizeof *copy);
        copy->mMaterialIndex = material;
        g_hash_table_insert(variants->copies, key, GUINT_TO_POINTER(variants->meshes->len));
        g_ptr_array_add(variants->meshes, copy);
    }
    return GPOINTER_TO_UINT(g_hash_table_lookup(variants->copies, key));
}

void fbx_variants_choose(FbxVariants *variants, const FbxObject *user) {
    for (size_t i = 0; i < user->node->mNumMeshes; i++) {
        unsigned *index = &user->node->mMeshes[i];
        struct aiMesh *mesh = variants->meshes->pdata[*index];
        const FbxObject *first = g_hash_table_lookup(variants->first_users, mesh);
        unsigned material =
            first ? material_for(variants, mesh, first, user) : mesh->mMaterialIndex;
        if (material != mesh->mMaterialIndex) {
            *index = copy_with(variants, *index, material);
        } else if (!first) {
            g_hash_table_insert(variants->first_users, mesh, (void *)user);
        }
    }
}

// The work on vertices that a mesh needs before it is a shape: skinning, and finding back faces.

#include <string.h>

#include "formats/reader/assimp/conversion.h"

typedef struct {
    Affine sum;
    double weight;
} Blend;

static void add_joint(Blend *blend, const Affine *joint, double weight) {
    for (int axis = 0; axis < 3; axis++) {
        blend->sum.axes[axis] = vec3_along(blend->sum.axes[axis], joint->axes[axis], weight);
    }
    blend->sum.origin = vec3_along(blend->sum.origin, joint->origin, weight);
    blend->weight += weight;
}

static void store(float *values, Vec3 v) {
    for (int axis = 0; axis < 3; axis++) {
        values[axis] = (float)v.at[axis];
    }
}

void conversion_pose_skin(const struct aiMesh *mesh, GHashTable *placements, const Placement *at,
                          Shape *shape) {
    // Only the joints place a skinned mesh, so its node's transform has to be undone.
    Affine from_world;
    if (!affine_invert(&at->world, &from_world)) {
        return;
    }
    g_autofree Blend *blends = g_new0(Blend, shape->vertex_count);
    for (size_t b = 0; b < mesh->mNumBones; b++) {
        const struct aiBone *bone = mesh->mBones[b];
        const GPtrArray *namesakes = g_hash_table_lookup(placements, bone->mName.data);
        if (!namesakes) {
            continue;
        }
        Affine binding = affine_from_assimp(&bone->mOffsetMatrix);
        Affine joint = affine_multiply(&((const Placement *)namesakes->pdata[0])->world, &binding);
        joint = affine_multiply(&from_world, &joint);
        for (size_t i = 0; i < bone->mNumWeights; i++) {
            if (bone->mWeights[i].mVertexId < shape->vertex_count) {
                add_joint(&blends[bone->mWeights[i].mVertexId], &joint, bone->mWeights[i].mWeight);
            }
        }
    }
    float *positions = shape->attributes[ATTRIBUTE_POSITIONS];
    float *normals = shape->attributes[ATTRIBUTE_NORMALS];
    for (size_t i = 0; i < shape->vertex_count; i++) {
        const Blend *blend = &blends[i];
        if (blend->weight > 0) {
            Vec3 position = affine_point(&blend->sum, vec3_from_floats(positions + 3 * i));
            store(positions + 3 * i, vec3_scale(position, 1 / blend->weight));
        }
        if (blend->weight > 0 && normals) {
            store(normals + 3 * i, affine_normal(&blend->sum, vec3_from_floats(normals + 3 * i)));
        }
    }
}

static uint64_t mix(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ hash >> 29;
}

static uint64_t corner_key(const struct aiMesh *mesh, unsigned vertex) {
    uint32_t bits[3] = {0};
    if (vertex < mesh->mNumVertices) {
        memcpy(bits, &mesh->mVertices[vertex], sizeof bits);
    }
    return mix(mix(mix(1, bits[0]), bits[1]), bits[2]);
}

// The same from whichever corner the face starts, and another if it is `reversed`.
static void *face_key(const struct aiMesh *mesh, const struct aiFace *face, bool reversed) {
    uint64_t key = 0;
    for (size_t i = 0; face->mNumIndices >= 3 && i < face->mNumIndices; i++) {
        uint64_t from = corner_key(mesh, face->mIndices[i]);
        uint64_t to = corner_key(mesh, face->mIndices[(i + 1) % face->mNumIndices]);
        key += reversed ? mix(mix(1, to), from) : mix(mix(1, from), to);
    }
    return GSIZE_TO_POINTER(key);
}

// SketchUp gives each side of a face its own triangles and material, which flicker unless culled.
void conversion_find_backed(AssimpScene *scene, const struct aiNode *node, bool *is_backed) {
    g_autoptr(GHashTable) faces = g_hash_table_new(NULL, NULL);
    for (size_t m = 0; m < node->mNumMeshes; m++) {
        const struct aiMesh *mesh = scene->mMeshes[node->mMeshes[m]];
        for (size_t i = 0; i < mesh->mNumFaces; i++) {
            g_hash_table_add(faces, face_key(mesh, &mesh->mFaces[i], false));
        }
    }
    for (size_t m = 0; m < node->mNumMeshes; m++) {
        const struct aiMesh *mesh = scene->mMeshes[node->mMeshes[m]];
        is_backed[m] = true;
        for (size_t i = 0; is_backed[m] && i < mesh->mNumFaces; i++) {
            is_backed[m] = g_hash_table_contains(faces, face_key(mesh, &mesh->mFaces[i], true));
        }
    }
}

// FBX's objects and what joins them. assimp reads the meshes and materials; but it misplaces
// animated nodes that have pivots, knows no curves and ignores how scale is inherited, so those are
// read here.
#pragma once

#include "formats/reader/assimp/conversion.h"
#include "formats/reader/assimp/fbx_records.h"

typedef struct FbxObject FbxObject;

typedef struct {
    FbxObject *object;
    FbxText property; // of the object that it is joined to, or empty
} FbxLink;

typedef enum { FBX_TRANSLATION, FBX_ROTATION, FBX_SCALING, FBX_MOTIONS } FbxMotion;

// A node's "Lcl" properties, which animations change.
typedef struct {
    Vec3 at[FBX_MOTIONS];
} FbxPose;

// The rest of what makes a node's transform.
typedef struct {
    Vec3 rotation_offset, rotation_pivot, scaling_offset, scaling_pivot;
    Affine pre_rotation, post_rotation; // the second is inverted, as it is applied
    int order;                          // of the rotation's axes
    Vec3 parent_scale,
        inherited_scale; // the scale that reaches it, and what it should take of that
} FbxRig;

struct FbxObject {
    int64_t id;
    const FbxRecord *record;       // NULL for the root
    LIST(FbxLink) sources, owners; // what is joined to it, and what it is joined to

    // Of a Model in the hierarchy.
    struct aiNode *node;
    FbxPose pose;
    FbxRig rig;
};

static inline bool fbx_is(const FbxObject *object, const char *type) {
    return object->record && fbx_text_is(object->record->name, type);
}

// For the caller to free.
char *fbx_name(const FbxObject *object);

// The source of this type and index that is joined to the object itself, or NULL.
FbxObject *fbx_source(const FbxObject *object, const char *type, size_t index);

// The motion that a property of a Model is, or FBX_MOTIONS.
FbxMotion fbx_motion_of(FbxText property);

// Fills the `pose` and `rig` of a Model, given those of its parent.
void fbx_read_rig(FbxObject *node, const FbxObject *parent);
Affine fbx_transform(const FbxRig *rig, const FbxPose *pose);
// What moves a Model's meshes, and not its children.
Affine fbx_geometric_transform(const FbxObject *node);

// Samples an AnimationStack.
struct aiAnimation *fbx_animation_new(const FbxObject *stack, Model *model);
void fbx_animation_free(void *data);

// Materials belong to a node, but assimp gives a shared mesh those of the first node that uses it.
// These are copies of its meshes with the materials of the others.
typedef struct FbxVariants FbxVariants;

FbxVariants *fbx_variants_new(AssimpScene *scene, Model *model);
void fbx_variants_free(FbxVariants *variants);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FbxVariants, fbx_variants_free)

// Gives a Model's node the meshes that it should have. Call it for each in turn, depth first.
void fbx_variants_choose(FbxVariants *variants, const FbxObject *user);
// The scene with the copies, which lasts as long as they do.
struct aiScene fbx_variants_scene(const FbxVariants *variants);

// What gltf_scene.c asks of the files that read animations, skins, morphs and instancing.
#pragma once

#include "formats/reader/gltf.h"

// The model's nodes for a mesh's primitives, which have consecutive numbers.
typedef struct {
    size_t first, end;
} ShapeRange;

// What one of the file's nodes has become.
typedef struct {
    size_t group; // MODEL_TOP if it is not in the model
    ShapeRange shapes;
    bool moves, morphs; // an animation acts on its transform, or on its weights
} GltfNode;

// gltf_pose.c

// How the node deforms its mesh. All its joints must be in the model.
Pose gltf_pose_of(Gltf *gltf, Part node, const GltfNode *nodes);
void gltf_pose_clear(Pose *pose);
size_t gltf_target_count(Part mesh);

// gltf_animation.c

// Sets `moves` and `morphs`.
void gltf_mark_animated(Gltf *gltf, GltfNode *nodes);
void gltf_add_animations(Gltf *gltf, const GltfNode *nodes);

// gltf_instancing.c

// What the node's shapes go under: `group`, or a new instances node below it.
size_t gltf_add_instancing(Gltf *gltf, Part node, size_t group);

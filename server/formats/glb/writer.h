// What the files that turn a GlbSource into glTF share.
#pragma once

#include "formats/glb/file.h"
#include "formats/glb/source.h"

typedef struct {
    const GlbSource *source;
    GlbFile file;
    GHashTable *primitives[2]; // by Geometry, its members as a GString: as it is, and inside out
    GHashTable *images;        // by Asset, its number plus 1
    GHashTable *copies;        // by the `node` of an animated stop, a GArray of its glTF nodes
    Losses losses;
} Writer;

// What the entries above a shape multiply its colour by. It is linear.
typedef struct {
    float rgb[3];
} Tint;

// hierarchy.c

void glb_add_hierarchy(Writer *writer);
// Adds a node with that transform, and gives the node that has its frame. With shear that is a
// second one, below the first.
size_t glb_add_placed(GlbFile *file, size_t parent, const char *name, const Affine *matrix);

// instancing.c

// Whether EXT_mesh_gpu_instancing can hold what is below an instances node, and is worth it.
bool glb_can_batch(const GlbSource *source, size_t stop);
void glb_add_batches(Writer *writer, size_t stop, size_t parent, Tint tint);

// mesh.c and material.c. These give numbers in the file's lists.
size_t glb_add_mesh(Writer *writer, const Stop *stop, Tint tint);
size_t glb_add_material(Writer *writer, const Stop *stop, const Item *part, Tint tint);

// glTF culls only back faces, so such a part is written with its faces reversed.
static inline bool glb_is_inside_out(const Item *part) {
    return part->cull == CULL_FRONT && part->geometry->mesh.topology == TOPOLOGY_TRIANGLES;
}

// camera_light.c. These give it to the newest node.
void glb_put_camera(Writer *writer, const Stop *stop);
void glb_put_light(Writer *writer, const Stop *stop);

// animation.c, once the hierarchy is there.
void glb_add_animation(Writer *writer, const Clip *clip);

// Turns a whole assimp scene into nodes. assimp's conventions differ from format to format, so each
// format's reader first mends the scene to these:
//
// - A camera or a light has its node's name, and is placed relative to that node.
// - A camera's field of view is the whole angle, and so are a spot light's cones.
// - A channel's keys replace its node's whole transform.
#pragma once

#include <string.h>

#include "formats/reader/assimp_bridge.h"
#include "formats/reader/source.h"
#include "geometry/math3d.h"

#define SKIN_WARNING "skins are baked in their rest pose, and do not play"

// A material of this name, which assimp gives to bare 3DS faces, stands for none.
#define NO_MATERIAL "%%%DEFAULT"

// What assimp's node has no room for.
typedef struct {
    Affine local;    // in place of its own, whose floats are coarser
    Affine geometry; // moves its meshes, and not its children
    bool is_hidden;
} NodeExtra;

typedef struct {
    const Source *source;
    Model *model;
    AssimpScene *scene;

    // What a format's reader may fill in.
    const Affine
        *upright; // of the group that holds the rest; the one that assimp gives it is ignored
    double meters_per_unit; // 0 if the file does not say
    GHashTable *names;      // from assimp's names of nodes, meshes and textures to the real ones
    GHashTable *images;     // from assimp's names of textures to GBytes, where the file holds them
    GHashTable *extras;     // from an aiNode to its NodeExtra
    bool has_linear_keys;   // true if it is known that no animation has curves or steps
} Conversion;

// Where one of assimp's nodes went.
typedef struct {
    const struct aiNode *node;
    Affine world;
    size_t group;
} Placement;

void conversion_run(const Conversion *conversion);

// For the readers, and for the parts of the conversion.

static inline Vec3 vec3_from_assimp(struct aiVector3D v) {
    return VEC3(v.x, v.y, v.z);
}

static inline Affine affine_from_assimp(const struct aiMatrix4x4 *m) {
    return (Affine){
        {VEC3(m->a1, m->b1, m->c1), VEC3(m->a2, m->b2, m->c2), VEC3(m->a3, m->b3, m->c3)},
        VEC3(m->a4, m->b4, m->c4)};
}

static inline struct aiMatrix4x4 affine_to_assimp(const Affine *m) {
    struct aiMatrix4x4 matrix = {.d4 = 1};
    ai_real rows[3][4];
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++) {
            rows[row][column] = (ai_real)(column < 3 ? m->axes[column] : m->origin).at[row];
        }
    }
    memcpy(&matrix, rows, sizeof rows);
    return matrix;
}

// What stands at `eye` and has its -Z along `forward`, with its +Y as near to `up` as can be.
Affine conversion_aim(Vec3 eye, Vec3 forward, Vec3 up);

// Cuts a name that is too long.
static inline void conversion_set_name(struct aiString *name, const char *text) {
    size_t length = g_strlcpy(name->data, text, sizeof name->data);
    name->length = (ai_uint32)MIN(length, sizeof name->data - 1);
}

// Writes a translation, a rotation and a scale, which tracks can replace.
void conversion_put_pose(GString *fields, const struct aiMatrix4x4 *matrix);

// Writes the appearance of a mesh's shape of one kind. Returns the set of UVs that it needs.
unsigned conversion_put_material(const Conversion *conversion, const struct aiMesh *mesh,
                                 ShapeKind kind, GString *fields);

void conversion_add_camera(Model *model, const struct aiCamera *camera, const char *name,
                           size_t parent);
// `subject` is the middle of what it shines on, in the space of `at->world`.
void conversion_add_light(const Conversion *conversion, const struct aiLight *light,
                          const char *name, const Placement *at, Vec3 subject);

// `placements` maps each of assimp's names to a GPtrArray of Placement.
void conversion_add_animations(const Conversion *conversion, GHashTable *placements, size_t parent);

// Moves the vertices of a shape of `mesh`, which stands `at`, to where its joints put them.
void conversion_pose_skin(const struct aiMesh *mesh, GHashTable *placements, const Placement *at,
                          Shape *shape);
// Sets `is_backed[i]` if each triangle of the node's mesh i is there again, facing the other way.
void conversion_find_backed(AssimpScene *scene, const struct aiNode *node, bool *is_backed);

// What to draw for one region of a picture, in order, as floats in the camera's space.
//
// A batch is what one call can draw. It has commands, each of which draws one mesh at a run of
// instances. A list borrows its meshes and materials from the snapshot.
#pragma once

#include "draw/layers.h"
#include "draw/overlays.h"
#include "flat/cutaway.h"

typedef struct {
    float rows[3][4]; // from the mesh's space to the camera's
    float color[4];   // linear, and then opacity
    // Multiplies the cofactors of `rows`, to keep normals outward and within a float's range.
    float normal_scale;
    float side; // in a two_layers batch: -1 shows back faces only, and 1 front faces
    uint32_t id;
} Instance;

typedef struct {
    Geometry *geometry;
    Piece piece;
    uint32_t first_instance, instance_count;
    float pixels; // roughly how many its instances cover between them
} DrawCommand;

// This is the shaders' Light, in the std140 layout.
typedef struct {
    float toward[3];     // against its shine, at unit length
    float inverse_range; // 0 for no end
    float color[3];
    float decay;
    float position[3];
    uint32_t directional;
    // It has the square of (cosine from its axis) * cone_scale + cone_offset, kept within 0 to 1.
    float cone_scale, cone_offset;
    uint32_t lamp; // one more than its index in the snapshot, or 0
    float padding;
} Light;

// The lights that reach some items.
typedef struct {
    LIST(Light) lights; // the directional ones first
    size_t directional_count;
    float ambient[3];
} Lighting;

typedef struct {
    const Material *material;
    uint32_t lighting; // an index into the list's
    uint8_t topology, vertex_format, cull, alpha_mode;
    uint8_t cut, cap; // the `planes` and `cap` of a Cut
    bool mirrored;    // its front faces wind the other way
    // Each item comes twice, so that the far side of a see-through shape is drawn before its near.
    bool two_layers;
    bool on_top;   // these come last, and nothing before them hides them
    Layers layers; // those of the list's that it draws
    float alpha_cutoff;
} DrawState;

typedef struct {
    DrawState state;
    size_t first_command, command_count;
    bool clears_depth; // first
} Batch;

typedef struct {
    Camera camera;
    Region tile;   // what the framebuffer stands for; the projection depends on it
    Region region; // the part of that which is drawn
    bool studio;   // surfaces also reflect the built-in environment
    Layers layers;
    bool antialiased; // so are the edges of masks, and textures that are seen at a slant
    Surroundings surroundings;
    Vec3 up;
    Vec3 front; // towards the middle of the environment's image
    double exposure;
    // These three are for whoever draws it to set.
    uint8_t shadow_maps; // how many are bound
    bool creases;        // whether those are
    Grid grid;           // it goes before what is blended or on top

    const Section *section; // may be NULL

    LIST(Batch) batches;
    LIST(DrawCommand) commands;
    LIST(Instance) instances;
    LIST(Lighting) lightings;
    size_t triangles, points;
} DrawList;

typedef struct ListBuilder ListBuilder;

// What a list is drawn for.
typedef struct {
    Layers layers; // with none, only the depth buffer is drawn
    // It gains each instance, whose id is its number there, counting from 1. If it is NULL, every
    // id is 1.
    Identities *identities;
    // Only colours blend. In all else, a blended surface is solid where its alpha reaches this.
    // Its `opacity` has a part in that only with `solids_only`.
    float least_alpha;
    bool pickable_only;
    bool solids_only; // no strokes, and nothing that is on top
    // For a light's picture: the pose of the camera that chooses levels of detail and turns
    // billboards. Both sides of a face then count.
    const Affine *eye;
} Purpose;

ListBuilder *list_builder_new(const Snapshot *snapshot, const Camera *camera, Region tile,
                              Region region, const Purpose *purpose);

// Adds the whole of an instance, or one cluster of its detail.
void list_builder_add(ListBuilder *builder, const Placed *placed, const Cluster *cluster);

// Opaque items come first, by state and roughly front to back, and then blended ones back to front.
// Which of two items comes first depends on those two and the camera alone, so surfaces at equal
// depth look the same in any region and after any history. This frees the builder.
DrawList list_builder_finish(ListBuilder *builder);

void draw_list_clear(DrawList *list);

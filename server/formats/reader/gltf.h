// What the files of the glTF reader share. Faults are recorded as gltf_part.h describes.
#pragma once

#include "formats/reader/gltf_part.h"
#include "formats/reader/shape.h"
#include "formats/reader/source.h"
#include "geometry/math3d.h"

enum { UV_SET_COUNT = 2 };

typedef struct {
    GString *common;  // the fields for any shape
    GString *surface; // those for a mesh
    GString *stroke;  // those for points and lines
    struct {
        size_t number;     // the n of the TEXCOORD_n that fills it
        GString *textures; // the fields for a mesh that has it
    } uv_sets[UV_SET_COUNT];
    bool uses_alpha;
} GltfMaterial;

typedef struct {
    GltfJson json;
    const Source *source;
    Model *model;
    GBytes *binary_chunk;
    GHashTable *decoded; // from an accessor's index to its floats, in the latest Draco primitive
    // These are filled on first use.
    GBytes **buffers;
    GBytes **views;          // those that were compressed
    const char **images;     // an asset's name, or "" for an image that is left out
    GltfMaterial *materials; // the default material follows the file's own
} Gltf;

// gltf_data.c

// The caller owns the bytes, which also last as long as `gltf`. NULL after a fault.
GBytes *gltf_view_bytes(Gltf *gltf, Part view);
// The image's asset; NULL, with a warning, if it is missing or cannot be decoded.
const char *gltf_image_asset(Gltf *gltf, Part image);

// gltf_draco.c

// If the primitive is compressed, gives `shape` its indices, and makes the accessors of its
// attributes readable until the next call. False if it is not, or after a fault.
bool gltf_draco_decode(Gltf *gltf, Part primitive, Shape *shape);

// gltf_meshopt.c

// The caller owns the bytes. NULL after a fault.
GBytes *gltf_meshopt_decode(Part extension, GBytes *compressed);

// gltf_accessor.c

// Some of an accessor's elements, and how many it must have in all.
typedef struct {
    size_t first, count, total;
} Window;

// The window on all of it.
Window gltf_accessor_window(Part accessor);
// How many numbers one element has.
size_t gltf_accessor_width(Part accessor);
// The caller frees the results, which are NULL after a fault, or if the accessor is absent.
float *gltf_accessor_floats(Gltf *gltf, Part accessor, size_t width, Window window);
uint32_t *gltf_accessor_integers(Gltf *gltf, Part accessor, size_t width, Window window);

// gltf_material.c

// An absent part gives the default material.
const GltfMaterial *gltf_material(Gltf *gltf, Part material);
void gltf_material_clear(GltfMaterial *material);
// glTF's colours are linear, and the scene's are sRGB.
void gltf_put_color(GString *fields, const char *key, const double linear[3]);

// gltf_pose.c

// How one occurrence of a mesh is deformed.
typedef struct {
    size_t target_count, joint_count;
    GString *morph_fields, *skin_fields; // those that all its primitives share
} Pose;

// Adds the fields that deform the shape, whose vertices are those of the window.
void gltf_put_pose(Gltf *gltf, Part primitive, const Pose *pose, Window window, const Shape *shape,
                   GString *fields);

// gltf_primitive.c

// Adds nothing if there is nothing to draw.
void gltf_add_primitive(Gltf *gltf, Part primitive, const Pose *pose, size_t parent,
                        const char *name);

// gltf_camera_light.c

void gltf_add_camera(Gltf *gltf, Part camera, size_t parent);
void gltf_add_light(Gltf *gltf, Part light, size_t parent);

// gltf_scene.c

void gltf_add_scene(Gltf *gltf);

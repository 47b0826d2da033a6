// How a surface is shaded. Shapes with one Material can be drawn together.
#pragma once

#include "resource/asset.h"

typedef enum { WRAP_REPEAT, WRAP_CLAMP, WRAP_MIRROR, WRAP_COUNT } Wrap;
typedef enum { FILTER_LINEAR, FILTER_NEAREST, FILTER_COUNT } Filter;

// This and Appearance have no padding, since they are hashed.
typedef struct {
    int32_t wrap_u, wrap_v, filter, mipmaps;
    double offset[2], rotation, scale[2];
    double strength;
    int64_t uv_set; // 0 or 1
} Sampling;

typedef struct {
    Resource resource;
    Asset *image;
    Sampling sampling;
} Texture;

// A new reference. The asset must have passed asset_check_image.
Texture *texture_get(Resources *resources, Asset *image, const Sampling *sampling);

typedef enum {
    TEXTURE_COLOR,
    TEXTURE_NORMAL,
    TEXTURE_METALLIC_ROUGHNESS,
    TEXTURE_EMISSIVE,
    TEXTURE_OCCLUSION,
    TEXTURE_CLEARCOAT,
    TEXTURE_SHEEN,
    TEXTURE_TRANSMISSION,
    TEXTURE_SLOT_COUNT,
} TextureSlot;

typedef enum { SHADING_PBR, SHADING_PHONG, SHADING_UNLIT } Shading;
typedef enum { ALPHA_OPAQUE, ALPHA_MASK, ALPHA_BLEND } AlphaMode;
typedef enum { CULL_BACK, CULL_FRONT, CULL_NONE } Cull;
typedef enum { DRAW_FILLED, DRAW_LINES, DRAW_POINTS } DrawStyle;
typedef enum { FOG_NONE, FOG_LINEAR, FOG_EXP, FOG_EXP2 } FogMode;

// Stands for a choice, or in the first part of a colour, that follows from something else.
enum { AUTOMATIC = -1 };

// Colours are sRGB.
typedef struct {
    double color[3], opacity;
} Paint;

typedef struct {
    int64_t mode;
    double color[3], start, end, density;
} Fog;

typedef struct {
    Paint paint; // zero in a Material, so that shapes of all colours share one
    double emissive[3], emissive_strength;
    double metallic, roughness;
    double clearcoat, clearcoat_roughness, sheen[3], sheen_roughness, transmission;
    double ambient[3], specular[3], shininess;
    double alpha_cutoff, crease_angle, line_width, point_size;
    Texture *textures[TEXTURE_SLOT_COUNT];
    int32_t shading, alpha_mode, cull, draw;
    Fog fog; // no field of a node, but state that surfaces are shaded by
} Appearance;

// Whether a surface that is drawn with this shading reads that slot.
bool appearance_reads(const Appearance *appearance, Shading shading, TextureSlot slot);
// Whether light passes through its faces, which are then drawn among the blended ones.
bool appearance_transmits(const Appearance *appearance);
// Its `alpha_mode`, with AUTOMATIC decided.
AlphaMode appearance_alpha_mode(const Appearance *appearance, bool is_translucent);

// Whether the slot's image is sRGB, and not data.
static inline bool texture_is_color(TextureSlot slot) {
    return slot == TEXTURE_COLOR || slot == TEXTURE_EMISSIVE || slot == TEXTURE_SHEEN;
}

typedef struct {
    Resource resource;
    Appearance appearance;
    uint64_t order; // from its content alone, so that the order of drawing has no history
} Material;

// A new reference. The paint is ignored.
Material *material_get(Resources *resources, const Appearance *appearance);

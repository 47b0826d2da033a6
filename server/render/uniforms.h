// The shaders' uniform blocks, in the std140 layout.
#pragma once

#include <cglm/types.h>

#include "draw/cull.h"
#include "render/programs.h"

enum { VIEW_BINDING, SURFACE_BINDING, LIGHTING_BINDING, ENVIRONMENT_BINDING };
enum { MORE_LIGHTS_BINDING }; // a storage buffer

// The viewport overhangs the tile by this much, since a driver may drop a point whose centre lies
// outside it.
enum { VIEWPORT_MARGIN = STROKE_REACH };

typedef struct {
    mat4 projection; // with depth reversed, and upside down, so that rows are read back top first
    float up[3], exposure;
    float top_left[2], half_viewport[2];
    float pixel_size[2], near, far;
} ViewBlock;

typedef struct {
    float emissive[3], metallic;
    float specular[3], shininess;
    float ambient[3], roughness;
    float alpha_cutoff, stroke_width, normal_strength, occlusion_strength;
    float fog_color[3], fog_density;
    float fog_end, fog_thinning, clearcoat, clearcoat_roughness;
    float sheen[3], sheen_roughness;
    float transmission, padding[3];
    float uv_transforms[TEXTURE_SLOT_COUNT][3][4];
} SurfaceBlock;

typedef struct {
    float ambient[3];
    int32_t more_count;
    Light first[FIRST_LIGHT_COUNT];
} LightingBlock;

typedef struct {
    float front[3], brightness;
} EnvironmentBlock;

ViewBlock view_block(const DrawList *list);
SurfaceBlock surface_block(const DrawState *state);
LightingBlock lighting_block(const Lighting *lighting);

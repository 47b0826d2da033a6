// Goes before every stage, after the definitions of a variant's features (programs.h).
// All positions and directions are in the camera's space. uniforms.h mirrors the blocks.

#define POINTS (TOPOLOGY == 1)
#define LINES (TOPOLOGY == 2)
#define PBR (SHADING == 0)
#define PHONG (SHADING == 1)
#define LIT (SHADING != 2)
#define MASKED (ALPHA_MODE == 1)
#define BLENDED (ALPHA_MODE == 2)

#define LAYER_COLOR 0
#define LAYER_ID 1
#define LAYER_DEPTH 2
#define LAYER_NORMAL 3
#define WRITES(layer) ((LAYERS >> layer & 1) != 0)
#define HAS_NORMAL (LIT || WRITES(LAYER_NORMAL) && !POINTS && !LINES)

#define PIXEL_SIZE max(view.pixel_size.x, view.pixel_size.y)
// A pixel's worth towards the eye, so that a stroke shows on the face that it lies in. In
// perspective, it is a share of the distance.
#define STROKE_LIFT min(PIXEL_SIZE, ORTHOGRAPHIC != 0 ? 1e30 : 0.01)

#define COLOR_MAP 0
#define NORMAL_MAP 1
#define METALLIC_ROUGHNESS_MAP 2
#define EMISSIVE_MAP 3
#define OCCLUSION_MAP 4
#define CLEARCOAT_MAP 5
#define SHEEN_MAP 6
#define TRANSMISSION_MAP 7
#define MAP_COUNT 8
#define HAS(map) ((MAPS >> map & 1) != 0)
#define FIRST_UV_MAPS (MAPS & ~SECOND_UV_MAPS)

layout(std140, binding = 0) uniform View {
    mat4 projection;
    vec3 up;
    float exposure;
    vec2 top_left; // of the tile, at a depth of 1 unless orthographic
    vec2 half_viewport;
    vec2 pixel_size;
    float near, far;
} view;

layout(std140, binding = 1) uniform Surface {
    vec3 emissive;
    float metallic;
    vec3 specular;
    float shininess;
    vec3 ambient;
    float roughness;
    float alpha_cutoff, stroke_width, normal_strength, occlusion_strength;
    vec3 fog_color; // sRGB
    float fog_density;
    float fog_end, fog_thinning, clearcoat, clearcoat_roughness;
    vec3 sheen;
    float sheen_roughness, transmission;
    mat3 uv_transforms[MAP_COUNT];
} surface;

struct Light {
    vec3 toward;
    float inverse_range;
    vec3 color;
    float decay;
    vec3 position;
    uint directional;
    float cone_scale, cone_offset;
    uint lamp;
};

layout(std140, binding = 2) uniform Lighting {
    vec3 ambient;
    int more_count;
    Light first[8];
} lighting;

layout(std140, binding = 3) uniform Environment {
    vec3 front;
    float brightness;
} environment;

// What most pixels of a batch need from those blocks. llvmpipe fetches a uniform anew for every
// pixel, which costs more than the lighting itself, so with CARRIED these come as flat varyings.
const int CARRIED_LIGHTS = 3;
struct Constants {
    vec2 top_left, pixel_size;
    float exposure;
    vec3 up, ambient;
    float metallic, roughness;
    vec3 specular;
    float shininess;
    vec3 toward[CARRIED_LIGHTS], shine[CARRIED_LIGHTS];
    vec3 front;
    float surroundings;
};

Constants read_constants() {
    return Constants(view.top_left, view.pixel_size, view.exposure, view.up, lighting.ambient,
                     surface.metallic, surface.roughness, surface.specular, surface.shininess,
                     vec3[](lighting.first[0].toward, lighting.first[1].toward,
                            lighting.first[2].toward),
                     vec3[](lighting.first[0].color, lighting.first[1].color,
                            lighting.first[2].color),
                     environment.front, environment.brightness);
}

#if VERTEX_COLORS
#define COLOR_INTERPOLATION smooth
#else
#define COLOR_INTERPOLATION flat
#endif

// A CPU rasteriser pays for each of these on every triangle, so the position is not among them.
#define VARYINGS_COLOR COLOR_INTERPOLATION vec4 color;
#if HAS_NORMAL
#define VARYINGS_NORMAL vec3 normal;
#else
#define VARYINGS_NORMAL
#endif
#if FIRST_UV_MAPS != 0
#define VARYINGS_UV vec2 uv;
#else
#define VARYINGS_UV
#endif
#if SECOND_UV_MAPS != 0
#define VARYINGS_UV2 vec2 uv2;
#else
#define VARYINGS_UV2
#endif
#if WRITES(LAYER_ID)
#define VARYINGS_ID flat uint id;
#else
#define VARYINGS_ID
#endif
// It is apart from the colour, which without vertex colours stays flat.
#if VERTEX_OPACITIES
#define VARYINGS_OPACITY float opacity;
#else
#define VARYINGS_OPACITY
#endif
#if TWO_LAYERS
#define VARYINGS_SIDE flat float side;
#else
#define VARYINGS_SIDE
#endif
#if CARRIED
#define VARYINGS_CONSTANTS flat Constants constants;
#else
#define VARYINGS_CONSTANTS
#endif
#define VARYINGS \
    Varyings { \
        VARYINGS_COLOR VARYINGS_NORMAL VARYINGS_UV VARYINGS_UV2 VARYINGS_OPACITY VARYINGS_SIDE \
        VARYINGS_ID VARYINGS_CONSTANTS \
    }

// Zero stays zero.
vec3 unit(vec3 v) {
    return v * inversesqrt(max(dot(v, v), 1e-36));
}

float saturated(float x) {
    return clamp(x, 0.0, 1.0);
}

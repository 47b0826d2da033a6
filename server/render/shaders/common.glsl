// Goes before every stage, after the definitions of a variant's features (programs.h).
// All positions and directions are in the camera's space. uniforms.h mirrors the blocks.

#define POINTS (TOPOLOGY == 1)
#define LINES (TOPOLOGY == 2)
#define PBR (SHADING == 0)
#define PHONG (SHADING == 1)
#define LIT (SHADING != 2)
#define MASKED (ALPHA_MODE == 1)
#define BLENDED (ALPHA_MODE == 2)

#define COLOR_MAP 0
#define NORMAL_MAP 1
#define METALLIC_ROUGHNESS_MAP 2
#define EMISSIVE_MAP 3
#define OCCLUSION_MAP 4
#define HAS(map) ((MAPS >> map & 1) != 0)

layout(std140, binding = 0) uniform View {
    mat4 projection;
    vec3 up;
    float exposure;
    vec2 top_left; // of the region, at a depth of 1 unless orthographic
    vec2 half_viewport;
    float pixel_size;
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
    mat3 uv_transforms[5];
} surface;

#if VERTEX_COLORS
#define COLOR_INTERPOLATION smooth
#else
#define COLOR_INTERPOLATION flat
#endif

// A CPU rasteriser pays for each of these on every triangle, so the position is not among them.
#define VARYINGS_COLOR COLOR_INTERPOLATION vec4 color;
#if LIT
#define VARYINGS_NORMAL vec3 normal;
#else
#define VARYINGS_NORMAL
#endif
#if MAPS != 0
#define VARYINGS_UV vec2 uv;
#else
#define VARYINGS_UV
#endif
#if TWO_LAYERS
#define VARYINGS_SIDE flat float side;
#else
#define VARYINGS_SIDE
#endif
#define VARYINGS Varyings { VARYINGS_COLOR VARYINGS_NORMAL VARYINGS_UV VARYINGS_SIDE }

// Zero stays zero.
vec3 unit(vec3 v) {
    return v * inversesqrt(max(dot(v, v), 1e-36));
}

float saturated(float x) {
    return clamp(x, 0.0, 1.0);
}

#if WRITES(LAYER_COLOR)
layout(location = LAYER_COLOR) out vec4 pixel; // sRGB, times alpha
#else
vec4 pixel;
#endif

#if CAP
flat in int precedence;
#endif

layout(binding = 0) uniform sampler2D maps[5];

#if SECOND_UV_MAPS == 0
#define UV_FOR(map) given.uv
#elif FIRST_UV_MAPS == 0
#define UV_FOR(map) given.uv2
#else
#define UV_FOR(map) ((SECOND_UV_MAPS >> map & 1) != 0 ? given.uv2 : given.uv)
#endif
#define UV_IN(map) (surface.uv_transforms[map] * vec3(UV_FOR(map), 1.0)).xy
#define TEXEL(map) texture(maps[map], UV_IN(map))

// Khronos PBR Neutral.
vec3 tone_map(vec3 color) {
    const float KNEE = 0.76, HEADROOM = 1.0 - KNEE, DESATURATION = 0.15;
    // What its surroundings add to any paint. The standard's figure is for white ones, and in the
    // dimmer studio would crush dark parts to black.
    const float SHEEN = STUDIO != 0 ? 0.008 : 0.04;
    float least = min(color.r, min(color.g, color.b));
    color -= least < 2.0 * SHEEN ? least - least * least / (4.0 * SHEEN) : SHEEN;
    // Below the knee, this peak changes nothing.
    float peak = max(max(color.r, KNEE), max(color.g, color.b));
    float new_peak = 1.0 - HEADROOM * HEADROOM / (peak + HEADROOM - KNEE);
    float kept = 1.0 / (DESATURATION * (peak - new_peak) + 1.0);
    return mix(vec3(new_peak), color * (new_peak / peak), kept);
}

// A cubic in the fourth root is within 0.08 of a level of 255, at a fraction of the cost of pow.
vec3 to_srgb(vec3 linear) {
    vec3 c = clamp(linear, 0.0, 1.0), t = sqrt(sqrt(c));
    vec3 curve = ((-0.13197231 * t + 0.94347196) * t + 0.26096160) * t - 0.07261468;
    return mix(curve, c * 12.92, lessThanEqual(c, vec3(0.0031308)));
}

#if HAS(NORMAL_MAP)
// The tangents come from how the position and the coordinates change from pixel to pixel.
vec3 bend_normal(vec3 normal, vec3 position) {
    vec2 uv = UV_IN(NORMAL_MAP), uv_x = dFdx(uv), uv_y = dFdy(uv);
    vec3 position_x = dFdx(position), position_y = dFdy(position);
    float handedness = sign(uv_x.x * uv_y.y - uv_y.x * uv_x.y);
    vec3 along_u = unit(uv_y.y * position_x - uv_x.y * position_y) * handedness;
    vec3 along_v = unit(uv_x.x * position_y - uv_y.x * position_x) * handedness;

    vec3 right = unit(along_u - normal * dot(normal, along_u));
    vec3 up = cross(normal, right);
    up *= dot(up, along_v) > 0.0 ? -1.0 : 1.0; // v runs down the image
    vec3 bent = TEXEL(NORMAL_MAP).xyz * 2.0 - 1.0;
    return unit((right * bent.x + up * bent.y) * surface.normal_strength + normal * bent.z);
}
#endif

#if LIT
Spot find_spot(vec3 base, vec3 texel) {
    Spot spot;
    vec2 across = constants.top_left + gl_FragCoord.xy * vec2(1.0, -1.0) * constants.pixel_size;
#if ORTHOGRAPHIC
    spot.position = vec3(across, -mix(view.far, view.near, gl_FragCoord.z));
    spot.eye_ray = vec3(0.0, 0.0, 1.0);
#else
    spot.position = vec3(across, -1.0) / gl_FragCoord.w;
    spot.eye_ray = vec3(-across, 1.0);
#endif
    spot.to_eye = normalize(spot.eye_ray);

    spot.normal = unit(given.normal);
    find_shadows(spot.position, BACK_FACES == 0 || gl_FrontFacing ? spot.normal : -spot.normal);
#if HAS(NORMAL_MAP)
    spot.normal = bend_normal(spot.normal, spot.position);
#endif
#if BACK_FACES
    spot.normal = gl_FrontFacing ? spot.normal : -spot.normal;
#endif

    spot.base = base;
    spot.ambient = OWN_AMBIENT != 0 ? surface.ambient * texel : base;
    vec2 finish = vec2(constants.roughness, constants.metallic);
#if HAS(METALLIC_ROUGHNESS_MAP)
    finish *= TEXEL(METALLIC_ROUGHNESS_MAP).gb;
#endif
    // A perfect mirror would show a lamp in no pixel at all.
    spot.roughness = max(finish.x, 0.05);
    spot.metallic = finish.y;
    spot.occlusion = 1.0;
#if HAS(OCCLUSION_MAP)
    spot.occlusion = max(mix(1.0, TEXEL(OCCLUSION_MAP).r, surface.occlusion_strength), 0.0);
#endif
    // An occlusion texture mostly darkens the same creases.
    spot.occlusion = min(spot.occlusion, openness(-spot.position.z));
    return spot;
}
#endif

#if FOG != 0
// It mixes after encoding, so that full fog is exactly its colour, as a background is.
vec3 through_fog(vec3 srgb) {
#if ORTHOGRAPHIC
    float distance = mix(view.far, view.near, gl_FragCoord.z);
#else
    vec2 across = view.top_left + gl_FragCoord.xy * vec2(1.0, -1.0) * view.pixel_size;
    float distance = length(vec3(across, 1.0)) / gl_FragCoord.w;
#endif
    float thickness = min(surface.fog_density * distance, 100.0);
    float left = FOG == 1 ? saturated((surface.fog_end - distance) * surface.fog_thinning)
                          : exp(FOG == 2 ? -thickness : -thickness * thickness);
    return mix(surface.fog_color, srgb, left);
}
#endif

void main() {
#if CAP
    float lift = gl_NumSamples <= 1 ? 0.0 : gl_FrontFacing ? 0.5 : -0.5;
    gl_FragDepth = cap_depth(gl_FragCoord.xyz, precedence, lift);
#endif
    vec4 texel = vec4(1.0);
#if HAS(COLOR_MAP)
    texel = TEXEL(COLOR_MAP);
#endif
    vec4 base = given.color * texel;
#if VERTEX_OPACITIES
    base.a *= given.opacity;
#endif
#if VERTEX_COLORS
    // At an antialiased edge, the pixel's centre may lie outside the triangle.
    base = clamp(base, 0.0, 1.0);
#endif

#if LIT
#if CARRIED
    constants = given.constants;
#else
    constants = read_constants();
#endif
    vec3 light = shade(find_spot(base.rgb, texel.rgb));
#if HAS(EMISSIVE_MAP)
    light += surface.emissive * TEXEL(EMISSIVE_MAP).rgb;
#elif GLOWS
    light += surface.emissive;
#endif
    light *= constants.exposure;
#if PBR
    light = tone_map(min(light, 1e6));
#endif
    vec3 srgb = to_srgb(light);
#else
    // Devices round in their own ways. This rounds halves up, as the background does.
    vec3 srgb = floor(to_srgb(base.rgb) * 255.0 + 0.58) / 255.0;
#endif

#if FOG != 0
    srgb = through_fog(srgb);
#endif

#if MASKED
    if (base.a < surface.alpha_cutoff) {
        discard;
    }
#endif
#if TWO_LAYERS
    if (gl_FrontFacing != given.side > 0.0) {
        discard;
    }
#endif
    write_data();
#if BLENDED
    pixel = vec4(srgb * base.a, base.a);
#else
    pixel = vec4(srgb, 1.0);
#endif
}

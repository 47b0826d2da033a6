#if WRITES(LAYER_COLOR)
layout(location = LAYER_COLOR) out vec4 pixel; // sRGB, times alpha
#else
vec4 pixel;
#endif

#if CAP
flat in int precedence;
#endif

#if GLASS
layout(location = LAYER_COLOR, index = 1) out vec4 hidden; // of what is behind, in each channel
#endif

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
// A pixel of a curved surface holds many normals, which spread a highlight as roughness does, and
// else it would sparkle. A perfect mirror would show a lamp in no pixel at all.
float seen_roughness(float roughness, float curving) {
    float alpha = max(roughness * roughness, 0.0025);
    return sqrt(sqrt(min(alpha * alpha + curving, 1.0)));
}

void find_finish(inout Spot spot, vec3 smooth_normal) {
    vec3 turn_x = dFdx(smooth_normal), turn_y = dFdy(smooth_normal);
    float curving = min(0.15 * (dot(turn_x, turn_x) + dot(turn_y, turn_y)), 0.1);
    vec2 finish = vec2(constants.roughness, constants.metallic);
#if HAS(METALLIC_ROUGHNESS_MAP)
    finish *= TEXEL(METALLIC_ROUGHNESS_MAP).gb;
#endif
    spot.roughness = seen_roughness(finish.x, curving);
    spot.metallic = finish.y;

    spot.coat = surface.clearcoat;
    spot.coat_normal = smooth_normal;
    spot.coat_roughness = seen_roughness(surface.clearcoat_roughness, curving);
#if HAS(CLEARCOAT_MAP)
    spot.coat *= TEXEL(CLEARCOAT_MAP).r;
#endif
    spot.sheen = surface.sheen;
    spot.sheen_roughness = max(surface.sheen_roughness, 0.15);
#if HAS(SHEEN_MAP)
    spot.sheen *= TEXEL(SHEEN_MAP).rgb;
#endif
    spot.transmission = GLASS != 0 ? surface.transmission : 0.0;
#if HAS(TRANSMISSION_MAP)
    spot.transmission *= TEXEL(TRANSMISSION_MAP).r;
#endif
}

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
    vec3 smooth_normal = BACK_FACES == 0 || gl_FrontFacing ? spot.normal : -spot.normal;
    find_shadows(spot.position, smooth_normal);
#if HAS(NORMAL_MAP)
    spot.normal = bend_normal(spot.normal, spot.position);
#endif
#if BACK_FACES
    spot.normal = gl_FrontFacing ? spot.normal : -spot.normal;
#endif

    spot.base = base;
    spot.ambient = OWN_AMBIENT != 0 ? surface.ambient * texel : base;
    find_finish(spot, smooth_normal);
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
    Spot spot = find_spot(base.rgb, texel.rgb);
    vec3 light = shade(spot);
#if HAS(EMISSIVE_MAP)
    light += through_coat(spot, surface.emissive * TEXEL(EMISSIVE_MAP).rgb, vec3(0.0));
#elif GLOWS
    light += through_coat(spot, surface.emissive, vec3(0.0));
#endif
    light *= constants.exposure;
#if PBR
    light = tone_map(light);
#endif
    vec3 srgb = to_srgb(light);
#else
    // Devices round in their own ways. This rounds halves up, as the background does.
    vec3 srgb = floor(to_srgb(base.rgb) * 255.0 + 0.58) / 255.0;
#endif

#if GLASS
    // Levels are blended, not light, and screening comes nearer to the sum of two lights than
    // adding would.
    vec3 through = pow(transmittance(spot), vec3(1.0 / 2.2)) * (1.0 - srgb);
#endif
#if FOG != 0 && GLASS
    // What is behind has had its share of this fog already.
    srgb = through_fog(srgb) - through * through_fog(vec3(0.0));
#elif FOG != 0
    srgb = through_fog(srgb);
#endif

#if MASKED && SMOOTH_MASK
    int covered = samples_within(base.a - surface.alpha_cutoff);
    gl_SampleMask[0] = covered;
    if (covered == 0) {
        discard;
    }
#elif MASKED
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
#if GLASS
    float coverage = BLENDED ? base.a : MASKED ? 1.0 : given.color.a;
    hidden.rgb = (1.0 - through) * coverage;
    hidden.a = max(hidden.r, max(hidden.g, hidden.b));
    pixel = vec4(srgb * coverage, hidden.a);
#elif BLENDED
    pixel = vec4(srgb * base.a, base.a);
#else
    pixel = vec4(srgb, 1.0);
#endif
}
